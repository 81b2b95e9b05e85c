do shell script "/bin/sh " & quoted form of POSIX path of (path to resource "start")
