// Tells the stacks of threads that wait for work from those that wait in the middle of it.
/** @import { Profile } from "./data.js" */

/** Endings of names. */
const ASKS_FOR_WORK = [
  "ThreadPoolExecutor.getTask",
  "java.util.concurrent.ForkJoinPool.awaitWork",
  "ReferenceQueue.remove",
  "java.lang.ref.Reference.waitForReferencePendingList",
  "java.lang.VirtualThread.takeVirtualThreadListToUnblock",
  "sun.nio.ch.Poller.pollLoop",
  "QueuedThreadPool$Runner.idleJobPoll",
  "ReservedThreadExecutor$ReservedThread.reservedWait",
  "io.netty.channel.nio.NioEventLoop.select",
  "io.netty.channel.nio.NioIoHandler.select",
  "io.netty.channel.epoll.Native.epollWait",
  "io.netty.util.concurrent.SingleThreadEventExecutor.takeTask",
  "CoroutineScheduler$Worker.park",
];

/** These run the work too, so only a wait that they call themselves is idle. */
const LOOPS = [
  "java.util.TimerThread.mainLoop",
  "java.lang.ref.Reference.tryHandlePending",
  "java.util.concurrent.DelayScheduler.loop",
];
const WAITS = ["java.lang.Object.wait", "jdk.internal.misc.Unsafe.park"];

const IN_PROGRAM = 1;
const ASKING = 2;

/**
 * Whether a thread that does not run is idle, for each stack: it asks for work, or its stack is
 * whole and has no Java frame, as those of the JVM's own threads.
 * @param {Profile} profile
 */
export function idleStacks({ methods, nodeMethods, parents, leaves }) {
  /** @param {string[]} endings */
  const among = (endings) => methods.map(({ name }) => endings.some((end) => name.endsWith(end)));
  const [asks, loops, waits] = [ASKS_FOR_WORK, LOOPS, WAITS].map(among);
  const inProgram = methods.map(({ name, isJava }) => isJava || name.startsWith("[incomplete"));
  const marks = new Uint8Array(parents.length);
  for (let node = 1; node < parents.length; node++) {
    const method = nodeMethods[node];
    const isAsking = asks[method] || (waits[method] && loops[nodeMethods[parents[node]]]);
    marks[node] =
      marks[parents[node]] | (isAsking ? ASKING : 0) | (inProgram[method] ? IN_PROGRAM : 0);
  }
  return Uint8Array.from(leaves, (leaf) => Number(marks[leaf] !== IN_PROGRAM));
}
