import FieldCrypto
import LibraryFormats
import MigrationEngine
import Wording

/// A shell command that prints the key. No error repeats the command or its output: either may hold a secret.
struct KeyCommand {
  #if canImport(Glibc)
    private typealias Actions = posix_spawn_file_actions_t
    private typealias Attributes = posix_spawnattr_t
  #else
    private typealias Actions = posix_spawn_file_actions_t?
    private typealias Attributes = posix_spawnattr_t?
  #endif

  /// How the names of the variables begin that hold our secrets: keys, passphrases and the database's password.
  private static let withheld = ["MIGRATOR_", "PGPASSWORD"] + FormatRegistry.keyVariables

  let line: String
  let environment: Environment

  func key() throws -> EncryptionKey {
    var ends: [Int32] = [-1, -1]
    guard pipe(&ends) == 0 else { throw Self.cannotStart(errno) }
    defer { close(ends[0]) }
    let child = try start(writingTo: ends[1], closing: ends[0])
    return try SecretFile.withContents(of: ends[0], named: "pipe") { output in
      let isEndless = output.count > SecretFile.limit
      if isEndless { kill(child, SIGKILL) }
      if let failure = Self.failure(of: child), !isEndless {
        throw MigrationError(
          .usage, "the key command \(failure)", hint: "see what it has said above, or run it by hand")
      }
      return try EncryptionKey(parsing: output)
    }
  }

  /// It shares our standard error and our terminal, where it may ask for a PIN, but not our standard input.
  private func start(writingTo output: Int32, closing other: Int32) throws -> pid_t {
    defer { close(output) }
    let actions = UnsafeMutablePointer<Actions>.allocate(capacity: 1)
    let attributes = UnsafeMutablePointer<Attributes>.allocate(capacity: 1)
    posix_spawn_file_actions_init(actions)
    posix_spawnattr_init(attributes)
    defer {
      posix_spawn_file_actions_destroy(actions)
      posix_spawnattr_destroy(attributes)
      actions.deallocate()
      attributes.deallocate()
    }
    posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0)
    posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO)
    for end in [output, other] { posix_spawn_file_actions_addclose(actions, end) }

    // What we block or ignore would stay so in the command, and Ctrl-C could not end it.
    var signals = sigset_t()
    sigemptyset(&signals)
    posix_spawnattr_setsigmask(attributes, &signals)
    for number in ProcessSetup.ignoredSignals { sigaddset(&signals, number) }
    posix_spawnattr_setsigdefault(attributes, &signals)
    posix_spawnattr_setflags(attributes, Int16(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF))
    // Under a parent that ignores it, there would be no exit status to collect.
    signal(SIGCHLD, SIG_DFL)

    let shared = environment.variables.filter { !Self.withheld.contains(where: $0.key.hasPrefix) }
    let arguments = ["sh", "-c", line].map { $0.withCString(strdup) }
    let variables = shared.map { "\($0)=\($1)".withCString(strdup) }
    defer { for string in arguments + variables { free(string) } }
    var child = pid_t()
    let status = posix_spawn(&child, "/bin/sh", actions, attributes, arguments + [nil], variables + [nil])
    guard status == 0 else { throw Self.cannotStart(status) }
    return child
  }

  /// Waits for the end. Nil if it succeeded.
  private static func failure(of child: pid_t) -> String? {
    var status: Int32 = 0
    while waitpid(child, &status, 0) < 0 && errno == EINTR {}
    if status == 0 { return nil }
    return status & 0x7F == 0 ? "exited with status \(status >> 8)" : "was ended by signal \(status & 0x7F)"
  }

  private static func cannotStart(_ code: Int32) -> MigrationError {
    MigrationError(.failed, "cannot start /bin/sh for the key command: \(String(cString: strerror(code)))")
  }
}
