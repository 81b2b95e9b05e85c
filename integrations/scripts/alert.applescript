on run argv
  activate
  display alert "scopeshelf" message (item 1 of argv) as critical
end run
