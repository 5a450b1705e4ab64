#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Another program, whose output we read. It shares our terminal, where it may ask for a PIN, but not our standard input.
package struct ChildProcess: Sendable {
  package struct CannotStart: Error, CustomStringConvertible {
    package let description: String

    fileprivate init(_ code: Int32) { description = String(cString: strerror(code)) }
  }

  #if canImport(Glibc)
    private typealias Actions = posix_spawn_file_actions_t
    private typealias Attributes = posix_spawnattr_t
  #else
    private typealias Actions = posix_spawn_file_actions_t?
    private typealias Attributes = posix_spawnattr_t?
  #endif

  /// Open until `wait`.
  package let output: Int32
  private let id: pid_t

  /// The program is looked for on our PATH. Unless errors are captured, they go to our own. One that is detached has a
  /// process group of its own, and so outlives a signal to ours.
  package init(
    _ arguments: [String], environment: [String: String], capturesErrors: Bool = false,
    detachedWithInput input: Int32? = nil
  ) throws(CannotStart) {
    let outlet = try Self.makePipe()
    let actions = UnsafeMutablePointer<Actions>.allocate(capacity: 1)
    let attributes = UnsafeMutablePointer<Attributes>.allocate(capacity: 1)
    posix_spawn_file_actions_init(actions)
    posix_spawnattr_init(attributes)
    defer {
      posix_spawn_file_actions_destroy(actions)
      posix_spawnattr_destroy(attributes)
      actions.deallocate()
      attributes.deallocate()

      close(outlet.writing)
    }
    posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
    if let input { posix_spawn_file_actions_adddup2(actions, input, STDIN_FILENO) }
    posix_spawn_file_actions_adddup2(actions, outlet.writing, STDOUT_FILENO)
    if capturesErrors { posix_spawn_file_actions_adddup2(actions, outlet.writing, STDERR_FILENO) }
    // What we block or ignore would stay so in the program, and Ctrl-C could not end it.
    var signals = sigset_t()
    sigemptyset(&signals)
    posix_spawnattr_setsigmask(attributes, &signals)
    for number in [SIGPIPE, SIGXFSZ, SIGINT, SIGTERM] { sigaddset(&signals, number) }
    posix_spawnattr_setsigdefault(attributes, &signals)
    let group = input == nil ? 0 : POSIX_SPAWN_SETPGROUP
    posix_spawnattr_setflags(attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | group))

    let words = arguments.map { $0.withCString(strdup) }
    let variables = environment.map { "\($0)=\($1)".withCString(strdup) }
    defer { for string in words + variables { free(string) } }
    var child = pid_t()
    let status = posix_spawnp(&child, arguments[0], actions, attributes, words + [nil], variables + [nil])
    guard status == 0 else {
      close(outlet.reading)
      throw CannotStart(status)
    }
    (id, output) = (child, outlet.reading)
  }

  /// What it has written since, which is nothing if `milliseconds` have passed first. Nil at its end.
  package func nextOutput(waiting milliseconds: Int32 = -1) -> [UInt8]? {
    var request = pollfd(fd: output, events: Int16(POLLIN), revents: 0)
    guard poll(&request, 1, milliseconds) > 0 else { return [] }
    var bytes = [UInt8](repeating: 0, count: 4096)
    let count = read(output, &bytes, 4096)
    return count > 0 ? Array(bytes[..<count]) : nil
  }

  /// All that it writes, and how it failed, if it did.
  package func finish() -> (output: [UInt8], failure: String?) {
    var all: [UInt8] = []
    while let bytes = nextOutput() { all += bytes }
    return (all, wait())
  }

  /// Asks it to clean up and end.
  package func interrupt() { kill(id, SIGINT) }

  package func terminate() { kill(id, SIGKILL) }

  /// Waits for the end. Nil if it succeeded.
  package func wait() -> String? {
    var status: Int32 = 0
    while waitpid(id, &status, 0) < 0 && errno == EINTR {}
    close(output)
    if status == 0 { return nil }
    return status & 0x7F == 0 ? "exited with status \(status >> 8)" : "was ended by signal \(status & 0x7F)"
  }

  static func makePipe() throws(CannotStart) -> (reading: Int32, writing: Int32) {
    var ends: [Int32] = [-1, -1]
    guard pipe(&ends) == 0 else { throw CannotStart(errno) }
    for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
    return (ends[0], ends[1])
  }
}
