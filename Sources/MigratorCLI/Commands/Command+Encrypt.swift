import FieldCrypto
import MigrationEngine
import MigrationPolicy
import Wording

extension Command {
  static let encrypt = Command(
    name: "encrypt", summary: "encrypt a value on standard input, or a file",
    details: """
      With --field, prints what to store for the value on standard input, less one final newline. With --file, writes an
      encrypted copy. Neither needs a database.

      If a database is named and has recorded the field, its format, binding and context are used. Otherwise the value
      is an envelope for the names as typed, less a schema. A value may be 100 MB, and a blob is taken exactly. Give
      --row as the database prints it, and a blob in lowercase hex. A value that is already encrypted, or is not of its
      --type, exits 2.

      A file may be of any size. OUT is never overwritten, and has no name until it is whole. Where there is no
      O_TMPFILE, as on macOS, it is copied to its name: that takes twice the space, and a crash during the copy leaves a
      part.
      """,
    flags: Subject.flags + [.type] + Flag.common, conflicts: Subject.conflicts + [(.file, .type)],
    action: { context in
      switch try Subject(context.arguments) {
      case .file(let input, let output):
        try FileConversion(context: context, input: input, output: output).perform("Encrypted") {
          try $0.seal(contentsOf: $1, to: $2)
        }
      case .value(let place):
        let exchange = ValueExchange(context: context)
        try exchange.print(exchange.cipher(for: place).seal(exchange.plaintext()))
      }
      return .done
    })

  static let decrypt = Command(
    name: "decrypt", summary: "decrypt a value on standard input, or a file",
    details: """
      With --field, prints the plaintext of the stored value on standard input. With --file, writes a decrypted copy,
      and only if all of it authenticates. Neither needs a database.

      Fields and files are treated as by `encrypt`. A plaintext, damaged or misplaced value exits 1, as does an altered
      file; another key exits 2. A terminal is shown control characters as escapes, and bytes as hex.
      """,
    flags: Subject.flags + Flag.common, conflicts: Subject.conflicts,
    action: { context in
      switch try Subject(context.arguments) {
      case .file(let input, let output):
        try FileConversion(context: context, input: input, output: output).perform("Decrypted") {
          try $0.open(contentsOf: $1, to: $2)
        }
      case .value(let place):
        let exchange = ValueExchange(context: context)
        try exchange.print(exchange.cipher(for: place, decrypts: true).open(anyOf: exchange.storedReadings()))
      }
      return .done
    })
}

/// The flags of `encrypt` and `decrypt`.
struct CipherArguments {
  var field: String?
  var row: [String] = []
  var bind: FieldPolicy.Binding?
  var type = ValueType.text
  var isRaw = false
  var inputPath: String?
}

/// What is to be encrypted or decrypted.
private enum Subject {
  case value(ValueCipher.Place)
  case file(input: String, output: String)

  static let flags: [Flag] = [.field, .row, .bind, .owner, .raw, .file, .out]
  static let conflicts: [(Flag, Flag)] = [.field, .row, .bind, .owner, .raw].map { (.file, $0) } + [(.field, .out)]

  init(_ arguments: Arguments) throws {
    if let field = arguments.cipher.field {
      self = .value(ValueCipher.Place(field: field, row: arguments.cipher.row, bind: arguments.cipher.bind))
    } else if let input = arguments.cipher.inputPath, let output = arguments.outputPath {
      self = .file(input: input, output: output)
    } else {
      throw MigrationError(
        .usage, "neither a field nor a pair of files was given",
        hint: "write --field TABLE.COLUMN for a value on standard input, or --file IN --out OUT")
    }
  }
}

extension Flag {
  fileprivate static let field = Flag("--field", "TABLE.COLUMN", help: "the field of the value on standard input") {
    $0.cipher.field = try $1.name()
  }
  fileprivate static let row = Flag(
    "--row", "VALUE", help: "with `bind: row`, the row's key; once for each of its columns", isRepeatable: true
  ) { $0.cipher.row.append($1.text) }
  fileprivate static let bind = Flag(
    "--bind", "TO", choices: FieldPolicy.Binding.allCases.map(\.rawValue),
    help: "column, row or none (default: as recorded; else row with --row, and column without)"
  ) { $0.cipher.bind = try $1.choice() }
  fileprivate static let type = Flag(
    "--type", "TYPE", choices: ValueType.allCases.map(\.name), help: "text, int, real, blob or json (default: text)"
  ) {
    arguments, value in
    let names = ValueType.allCases.map(\.name)
    guard let type = ValueType.allCases.first(where: { $0.name == value.text }) else {
      throw MigrationError(
        .usage, "--type takes \(names.joined(separator: " or "))", hint: Spelling.hint(for: value.text, among: names))
    }
    arguments.cipher.type = type
  }
  fileprivate static let raw = Flag("--raw", help: "neither remove a final newline nor add one") {
    $0.cipher.isRaw = true
  }
  fileprivate static let file = Flag("--file", "IN", help: "the file to read, which may be a pipe") {
    $0.cipher.inputPath = try $1.name()
  }
  fileprivate static let out = Flag("--out", "OUT", help: "the new file to write, which only its owner can read") {
    $0.outputPath = try $1.name()
  }
}
