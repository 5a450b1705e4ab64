import CProcess
import Dispatch
import MigrationEngine
import StoreAPI
import Wording

/// Turns signals into a request to stop. They are blocked and then waited for, so no system call is interrupted.
enum Signals {
  private static let names = [SIGINT: "SIGINT", SIGTERM: "SIGTERM", SIGHUP: "SIGHUP"]

  /// Must be called before any other thread starts, since threads inherit the mask.
  static func watch(stop: StopRequest, console: Console) {
    // Under `nohup`, the operator wants the work to outlive the terminal.
    let watched = names.keys.filter { $0 != SIGHUP || !process_ignores_signal($0) }
    var set = sigset_t()
    sigemptyset(&set)
    for number in watched { sigaddset(&set, number) }
    pthread_sigmask(SIG_BLOCK, &set, nil)
    for number in watched { signal(number, SIG_DFL) }
    DispatchQueue(label: "signals").async { [set] in wait(for: set, stop: stop, console: console) }
  }

  private static func wait(for set: sigset_t, stop: StopRequest, console: Console) {
    // Output can block on a full pipe, and the next signal must still be heard.
    let output = DispatchQueue(label: "signal output")
    var set = set
    var number = Int32(0)
    var wasAsked = false
    while sigwait(&set, &number) == 0 {
      let name = names[number, default: "a signal"]
      stop.request(because: "\(name) was received")
      if number == SIGHUP { continue }
      if wasAsked { leave(after: name, console: console, on: output) }
      wasAsked = true
      output.async { console.note("stopping at the end of the batch; a second \(name) stops at once") }
    }
  }

  /// As safe as `kill -9`: a batch and its checkpoint commit together, or not at all.
  private static func leave(after name: String, console: Console, on output: DispatchQueue) -> Never {
    let written = DispatchSemaphore(value: 0)
    output.async {
      _ = console.finish(
        Summary(.stopped, "stopped at once: a second \(name) was received", hint: "repeat the same command"))
      written.signal()
    }
    RunningQueries.cancelAll()
    _ = written.wait(timeout: .now() + 0.25)
    _exit(ExitStatus.stopped.rawValue)
  }
}
