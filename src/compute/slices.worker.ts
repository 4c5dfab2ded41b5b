import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import * as board from './board.js';

type Kernel = (...args: number[]) => void;

const { words, args, thread } = workerData as board.Board & { thread: number };
const port = parentPort as MessagePort;
const parcels = new Map<number, board.Parcel>();
const instances = new Map<board.Parcel, Map<WebAssembly.Module, WebAssembly.Exports>>();
let pagesSeen = -1;
let memorySeen: WebAssembly.Memory | undefined;

function parcel(id: number): board.Parcel {
  while (!parcels.has(id)) {
    const received = receiveMessageOnPort(port)?.message as board.Parcel;
    parcels.set(received.id, received);
  }
  return parcels.get(id) as board.Parcel;
}

function offeredKernel(): Kernel {
  const space = parcel(words[board.SPACE]);
  const kernel = parcel(words[board.KERNEL]);
  if (!('memory' in space && 'module' in kernel)) throw new Error('The board names the wrong parcels.');
  if (space.memory !== memorySeen || words[board.PAGES] !== pagesSeen) {
    // Until it grows the memory itself, a thread checks bulk copies against the size that it last saw.
    space.memory.grow(0);
    memorySeen = space.memory;
    pagesSeen = words[board.PAGES];
  }
  const loaded = instances.get(space) ?? new Map<WebAssembly.Module, WebAssembly.Exports>();
  if (!loaded.has(kernel.module)) {
    loaded.set(kernel.module, new WebAssembly.Instance(kernel.module, { env: { memory: space.memory } }).exports);
    instances.set(space, loaded);
  }
  return loaded.get(kernel.module)?.[kernel.name] as Kernel;
}

function runSlice(): void {
  const from = (Atomics.sub(words, board.BACK, 1) - 1) * words[board.GRAIN];
  const call = [from, Math.min(words[board.COUNT], from + words[board.GRAIN]), thread];
  for (let index = 0; index < words[board.ARGUMENTS]; index++) call.push(args[index]);
  offeredKernel()(...call);
}

port.postMessage('ready');
for (;;) {
  board.awaitChange(words, board.OPEN, 0);
  while (board.takeTicket(words)) {
    try {
      runSlice();
    } catch {
      Atomics.store(words, board.FAILED, 1);
    }
    Atomics.add(words, board.DONE, 1);
    Atomics.notify(words, board.DONE);
  }
}
