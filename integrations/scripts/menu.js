// The menu bar item, for `osascript -l JavaScript`. Its one argument is JSON, with the commands
// `scopeshelf` and `open` as lists of words, and the menu's `texts`. Names are only ever titles
// and arguments.
ObjC.import('Cocoa');

const REFRESH_SECONDS = 3;
const MAX_TITLE = 80;
const ACCESSORY = 1; // an application without a Dock icon

function start(words, output) {
  const task = $.NSTask.alloc.init;
  task.launchPath = words[0];
  task.arguments = words.slice(1);
  if (output) task.standardOutput = output;
  task.launch;
}

// null if scopeshelf is gone or has failed.
function ask(setup, command, key) {
  try {
    const pipe = $.NSPipe.pipe;
    start(setup.scopeshelf.concat([command, '--json']), pipe);
    const data = pipe.fileHandleForReading.readDataToEndOfFile;
    pipe.fileHandleForReading.closeFile;
    return JSON.parse($.NSString.alloc.initWithDataEncoding(data, $.NSUTF8StringEncoding).js)[key];
  } catch (error) {
    return null;
  }
}

// A sandbox chooses what its programs are called, and what its cards are about.
function asTitle(text) {
  const characters = Array.from(String(text).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, '\ufffd'));
  return characters.slice(0, MAX_TITLE).join('') + (characters.length > MAX_TITLE ? '\u2026' : '');
}

function addItem(menu, title, action, target) {
  const item = $.NSMenuItem.alloc.init;
  item.title = asTitle(title);
  if (action) {
    item.action = action;
    item.target = target;
  }
  menu.addItem(item);
  return item;
}

function fill(menu, setup, target, shells) {
  const launchers = ask(setup, 'list', 'launchers');
  menu.removeAllItems;
  if (!launchers || launchers.length === 0)
    addItem(menu, launchers ? setup.texts.none : setup.texts.failed);
  for (const launcher of launchers || [])
    addItem(menu, launcher.label || launcher.name, 'open:', target).representedObject = launcher.name;
  if (shells.length > 0) {
    menu.addItem($.NSMenuItem.separatorItem);
    addItem(menu, setup.texts.running);
  }
  for (const shell of shells) {
    const details = [shell.name || shell.id, shell.running, shell.terminal].filter(Boolean);
    addItem(menu, details.join(' \u00b7 ')).indentationLevel = 1;
    if (shell.card) addItem(menu, setup.texts.card + ' ' + shell.card).indentationLevel = 2;
  }
  menu.addItem($.NSMenuItem.separatorItem);
  addItem(menu, setup.texts.quit, 'terminate:', $.NSApplication.sharedApplication);
}

function run(argv) {
  const setup = JSON.parse(argv[0]);
  const application = $.NSApplication.sharedApplication;
  application.setActivationPolicy(ACCESSORY);
  const status = $.NSStatusBar.systemStatusBar.statusItemWithLength($.NSVariableStatusItemLength);
  const menu = $.NSMenu.alloc.init;
  let target;

  function refresh() {
    const shells = ask(setup, 'ps', 'shells') || [];
    const mark = shells.some((shell) => shell.card) ? '!' : '';
    status.button.title = '[' + (shells.length || '>_') + mark + ']';
    return shells;
  }

  const method = (implementation) => ({ types: ['void', ['id']], implementation });
  ObjC.registerSubclass({
    name: 'ScopeshelfMenu',
    methods: {
      'refresh:': method(() => { refresh(); }),
      'menuNeedsUpdate:': method(() => { fill(menu, setup, target, refresh()); }),
      'open:': method((item) => { start(setup.open.concat([item.representedObject.js])); }),
    },
  });
  target = $.ScopeshelfMenu.alloc.init;
  menu.delegate = target;
  status.menu = menu;
  fill(menu, setup, target, refresh());
  $.NSTimer.scheduledTimerWithTimeIntervalTargetSelectorUserInfoRepeats(
    REFRESH_SECONDS, target, 'refresh:', null, true);
  application.run;
}
