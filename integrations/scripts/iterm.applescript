on run argv
  set wasRunning to application "iTerm" is running
  tell application "iTerm"
    activate
    -- An application that was not running opens a window by itself, which is used.
    if not wasRunning then
      repeat 30 times
        if (count of windows) > 0 then exit repeat
        delay 0.1
      end repeat
    end if
    if wasRunning or (count of windows) is 0 then
      set theWindow to (create window with default profile)
    else
      set theWindow to current window
    end if
    tell current session of theWindow to write text (item 1 of argv)
  end tell
end run
