on run argv
  set wasRunning to application "Terminal" is running
  tell application "Terminal"
    -- An application that was not running opens a window by itself, which is used.
    if not wasRunning then
      activate
      repeat 30 times
        if (count of windows) > 0 then exit repeat
        delay 0.1
      end repeat
    end if
    if wasRunning or (count of windows) is 0 then
      do script (item 1 of argv)
    else
      do script (item 1 of argv) in window 1
    end if
    activate
  end tell
end run
