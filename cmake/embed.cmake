# Writes OUTPUT: the table SYMBOL (see base/embedded.h) of the FILES, named relative to FOLDER.
set(arrays "")
set(rows "")
set(index 0)
string(REPLACE "," ";" FILES "${FILES}")
foreach(name IN LISTS FILES)
  file(READ "${FOLDER}/${name}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}0};\n")
  string(APPEND rows "    {\"${name}\", (const char *)file${index}},\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n${arrays}"
  "extern const Embedded ${SYMBOL}[];\nconst Embedded ${SYMBOL}[] = {\n${rows}    {0, 0},\n};\n")
