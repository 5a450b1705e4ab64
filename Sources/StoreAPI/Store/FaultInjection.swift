#if DEBUG
  import Synchronization

  #if canImport(Glibc)
    import Glibc
  #else
    import Darwin
  #endif
#endif

/// The seam through which tests break a command at each of its steps. A release build compiles it to nothing.
///
/// `MIGRATOR_FAULT=MODE:N` strikes at the Nth statement or file write. `kill` is `kill -9`, `fail` is an error, and
/// `drop` is a lost connection.
package enum FaultInjection {
  #if DEBUG
    private static let setting = ProcessInfo.processInfo.environment["MIGRATOR_FAULT"]?.split(separator: ":") ?? []
    private static let steps = Atomic(0)
  #endif

  package static func step() throws {
    #if DEBUG
      guard setting.count == 2, steps.add(1, ordering: .relaxed).newValue == Int(setting[1]) else { return }
      let notice = "fault injected\n"
      _ = write(STDERR_FILENO, notice, notice.utf8.count)
      if setting[0] == "kill" { raise(SIGKILL) }
      throw StoreError(setting[0] == "drop" ? .connectionLost : .other, "an injected fault")
    #endif
  }
}
