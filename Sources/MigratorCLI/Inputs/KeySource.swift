import FieldCrypto
import MigrationEngine
import PolicyYAML
import Wording

/// Where the operator's key comes from.
enum KeySource {
  case file(String)
  case command(String)
  case variable(String)

  static let variableName = "MIGRATOR_KEY"
  private static let commandVariableName = "MIGRATOR_KEY_COMMAND"

  /// Nil if no flag names one.
  init?(_ arguments: Arguments) throws {
    try self.init(
      arguments.keyPath.map(Self.file), or: arguments.keyCommand.map(Self.command),
      named: "--key-file and --key-command")
  }

  /// Nil if no variable names one.
  init?(_ environment: Environment) throws {
    try self.init(
      environment[Self.variableName].map(Self.variable), or: environment[Self.commandVariableName].map(Self.command),
      named: "\(Self.variableName) and \(Self.commandVariableName)")
  }

  /// To guess between two could encrypt a database under a key that nobody means to keep.
  private init?(_ one: Self?, or other: Self?, named names: String) throws {
    guard one == nil || other == nil else {
      throw MigrationError(.usage, "\(names) are both given", hint: "leave one out")
    }
    guard let source = one ?? other else { return nil }
    self = source
  }

  func load(in context: Context) throws -> EncryptionKey {
    do {
      switch self {
      case .file(let path):
        let key = try EncryptionKey(contentsOfFile: path)
        context.warnIfOthersCanRead(path)
        return key
      case .command(let line): return try KeyCommand(line: line, environment: context.environment).key()
      case .variable(let text): return try EncryptionKey(parsing: text.utf8)
      }
    } catch CryptoError.unreadableKeyFile(_, let reason) {
      // The path is not repeated: it may be a key, put in the wrong place.
      throw MigrationError(
        .usage, "cannot read the key file: \(reason)",
        hint: "check the path after --key-file and its permissions; `\(command: .keygen) --out FILE` makes a new key")
    } catch CryptoError.malformedKey(let fault) {
      throw MigrationError(.usage, "\(label): \(CryptoError.malformedKey(fault))", hint: malformedHint)
    }
  }

  private var label: String {
    switch self {
    case .file(let path): path
    case .command: "the key command's output"
    case .variable: Self.variableName
    }
  }

  private var malformedHint: Advice {
    switch self {
    case .file: "the file must hold the key alone, as `\(command: .keygen) --out FILE` writes it"
    case .command: "it must print the key alone, as `\(command: .keygen)` does; pipe raw bytes through `base64`"
    case .variable: "set it to the key itself, as `\(command: .keygen)` prints it; a file's path goes after --key-file"
    }
  }
}
