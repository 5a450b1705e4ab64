import CProcess

enum ProcessSetup {
  /// A closed pipe and a file past its limit then fail the write, which is reported.
  static let ignoredSignals = [SIGPIPE, SIGXFSZ]

  /// Comes before anything is read, since memory will hold keys and plaintext.
  static func apply() {
    process_forbid_core_dumps()
    process_keep_freed_memory()
    for number in ignoredSignals { signal(number, SIG_IGN) }
    // Under a parent that ignores it, a program that we start would leave no exit status to collect.
    signal(SIGCHLD, SIG_DFL)
    // A closed standard stream would lend its number to a snapshot or a socket, and our output would land there.
    for descriptor in STDIN_FILENO...STDERR_FILENO where fcntl(descriptor, F_GETFD) < 0 {
      _ = open("/dev/null", O_RDONLY)
    }
  }
}
