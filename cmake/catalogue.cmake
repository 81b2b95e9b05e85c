# Writes OUTPUT: the table SYMBOL (see banner/catalogue.h) of the .po file INPUT.
# A .po string is a C string, so only the keywords need rewriting, and building needs no gettext.
file(READ "${INPUT}" po)
string(REGEX REPLACE "\n#[^\n]*" "" po "\n${po}")
string(REPLACE "\nmsgid " "},\n{" po "${po}")
string(REPLACE "\nmsgstr " ",\n" po "${po}")
file(WRITE "${OUTPUT}" "#include \"banner/catalogue.h\"\n"
  "const Translation ${SYMBOL}[] = {\n{\"\", \"\"${po}},\n{0, 0}};\n")
