import ChildProcess
import FieldCrypto
import LibraryFormats
import MigrationEngine
import Wording

/// A shell command that prints the key. No error repeats the command or its output: either may hold a secret.
struct KeyCommand {
  /// How the names of the variables begin that hold our secrets: keys, passphrases and the database's password.
  private static let withheld = ["MIGRATOR_", "PGPASSWORD"] + FormatRegistry.keyVariables

  let line: String
  let environment: Environment

  func key() throws -> EncryptionKey {
    let child = try start()
    return try SecretFile.withContents(of: child.output, named: "pipe") { output in
      let isEndless = output.count > SecretFile.limit
      if isEndless { child.terminate() }
      if let failure = child.wait(), !isEndless {
        throw MigrationError(
          .usage, "the key command \(failure)", hint: "see what it has said above, or run it by hand")
      }
      return try EncryptionKey(parsing: output)
    }
  }

  private func start() throws -> ChildProcess {
    do {
      return try ChildProcess(
        ["/bin/sh", "-c", line],
        environment: environment.variables.filter { !Self.withheld.contains(where: $0.key.hasPrefix) })
    } catch {
      throw MigrationError(.failed, "cannot start /bin/sh for the key command: \(error)")
    }
  }
}
