#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Cleans up after this process, however it ends: a shell waits on a pipe that only we hold open.
package struct Undertaker: Sendable {
  private static let script = #"trap '' HUP INT TERM; exec >/dev/null 2>&1; read -r _; "$@"; rm -rf -- "$0""#

  private let shell: ChildProcess
  private let lifeline: Int32

  package init(running command: [String], thenRemoving folder: String, environment: [String: String])
    throws(ChildProcess.CannotStart)
  {
    let pipe = try ChildProcess.makePipe()
    defer { close(pipe.reading) }
    lifeline = pipe.writing
    shell = try ChildProcess(
      ["/bin/sh", "-c", Self.script, folder] + command, environment: environment, capturesErrors: true,
      detachedWithInput: pipe.reading)
  }

  /// Has it clean up now, and waits for that.
  package func finish() {
    close(lifeline)
    _ = shell.wait()
  }
}
