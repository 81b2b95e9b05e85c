// Runs the menu bar's job under Node, against a mock of JXA's bridge to Cocoa. It prints the title
// and the menu, and clicks the item whose title is the second argument.
const { spawnSync } = require('child_process');
const vm = require('vm');

const [program, , language, , script, , setup] = JSON.parse(require('fs').readFileSync(process.argv[2]));
if (program !== '/usr/bin/osascript' || language !== 'JavaScript') throw new Error(program);

// As in JXA, a method without arguments is called by reading it. A name that Cocoa lacks throws.
const strict = (object) => new Proxy(object, {
  get: (target, name) => { if (!(name in target)) throw new Error(`no ${String(name)}`); return target[name]; },
  set: (target, name, value) => {
    if (!(name in target)) throw new Error(`no ${name}`);
    target[name] = name === 'representedObject' ? { js: value } : value;
    return true;
  },
});
const cocoaClass = (make) => ({ get alloc() { return { get init() { return strict(make()); } }; } });
const newItem = () => ({ title: '--', action: null, target: null, representedObject: null, indentationLevel: 0 });
const status = strict({ button: strict({ title: '' }), menu: null });
let timer;

function show() {
  timer();
  status.menu.delegate['menuNeedsUpdate:'](status.menu);
  console.log(status.button.title);
  for (const item of status.menu.items) {
    console.log(' '.repeat(item.indentationLevel) + item.title + (item.action ? ` (${item.action})` : ''));
    if (item.title === process.argv[3]) item.target[item.action](item);
  }
}

const $ = {
  NSUTF8StringEncoding: 4,
  NSVariableStatusItemLength: -1,
  NSApplication: { sharedApplication: strict({ setActivationPolicy() {}, get run() { return show(); } }) },
  NSStatusBar: { systemStatusBar: { statusItemWithLength: () => status } },
  NSMenuItem: Object.defineProperty(cocoaClass(newItem), 'separatorItem', { get: newItem }),
  NSMenu: cocoaClass(() => ({
    items: [], delegate: null,
    addItem(item) { this.items.push(item); },
    get removeAllItems() { return this.items.splice(0); },
  })),
  NSPipe: { get pipe() { return { fileHandleForReading: strict({ readDataToEndOfFile: null, closeFile: null }) }; } },
  NSString: { alloc: { initWithDataEncoding: (data) => ({ js: data.toString() }) } },
  NSTask: cocoaClass(() => ({
    launchPath: null, arguments: null, standardOutput: null,
    get launch() {
      const result = spawnSync(this.launchPath, this.arguments);
      if (result.error) throw result.error;
      if (this.standardOutput) this.standardOutput.fileHandleForReading.readDataToEndOfFile = result.stdout;
      return undefined;
    },
  })),
  NSTimer: {
    scheduledTimerWithTimeIntervalTargetSelectorUserInfoRepeats(seconds, target, selector) { timer = target[selector]; },
  },
};
const ObjC = {
  import() {},
  registerSubclass({ name, methods }) {
    const pairs = Object.entries(methods).map(([selector, method]) => [selector, method.implementation]);
    $[name] = cocoaClass(() => Object.fromEntries(pairs));
  },
};
vm.runInNewContext(`${script}; run(argv)`, { $: strict($), ObjC, argv: [setup] });
