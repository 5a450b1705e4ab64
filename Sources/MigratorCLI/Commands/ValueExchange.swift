import FieldCrypto
import MigrationEngine
import Wording

/// One value in through standard input, and one out through standard output.
struct ValueExchange {
  private struct Report: Encodable {
    var type: String
    var value: String?
    var base64: String?
  }

  private static let plaintextLimit = 100_000_000
  private static let newline = UInt8(ascii: "\n")

  let context: Context

  private var arguments: CipherArguments { context.arguments.cipher }

  /// The database's history notes a decryption, where there is a database.
  func cipher(for place: ValueCipher.Place, decrypts: Bool = false) throws -> ValueCipher {
    guard try context.arguments.owner != nil || context.namesDatabase() else {
      return try ValueCipher(place, keyring: KeySet(current: context.requiredKey()))
    }
    let cipher = try context.database(policy: .optional, loadsKey: true).open(for: .reading) { database in
      let cipher = try ValueCipher(place, owner: context.arguments.owner, in: database)
      // A name that is not recorded may be a value, misplaced.
      let field = cipher.isRecorded ? place.field : "an unrecorded field"
      if decrypts { database.ledger.remark(on: "decrypt", "was given a value of \(field)") }
      return cipher
    }
    if !cipher.isRecorded {
      context.console.warn(
        "the database has not recorded that field, so the envelope is used, with the names as they were typed",
        hint: "`\(command: .status)` lists the encrypted fields")
    }
    return cipher
  }

  func plaintext() throws -> Value {
    let input = try allInput(upTo: Self.plaintextLimit)
    let value = Value(arguments.type, arguments.type == .blob ? input : withoutNewline(input))
    guard Self.isWellFormed(value) else {
      throw MigrationError(
        .usage, "standard input is not of the type \(value.type.name)",
        hint: "write it as in -42, 1.5 or {\"a\":1}, with nothing around it; or leave --type out")
    }
    if input.isEmpty { context.console.warn("standard input is empty, so the empty value is encrypted", hint: nil) }
    return value
  }

  /// As text first. A format that stores bytes may end in a newline's byte by chance.
  func storedReadings() throws -> [Value] {
    let input = try allInput(upTo: 2 * Self.plaintextLimit)
    return [Value(.text, withoutNewline(input)), Value(.blob, input)]
  }

  func print(_ value: Value) throws {
    let text = value.type == .blob ? nil : String(validating: value.bytes, as: UTF8.self)
    // Stored text must not be able to send commands to a terminal.
    if context.console.format != .text || isatty(STDOUT_FILENO) == 1 {
      let base64 = text == nil ? Data(value.bytes).base64EncodedString() : nil
      return try context.console.report(Report(type: value.type.name, value: text, base64: base64)) {
        [text ?? "x'\(Hex.string(value.bytes))'"]
      }
    }
    do {
      try StandardStream.output.send(
        Array(value.bytes) + (arguments.isRaw || value.type == .blob ? [] : [Self.newline]))
    } catch {
      throw MigrationError(.failed, "cannot write to standard output: \(error.reason)")
    }
  }

  private func allInput(upTo limit: Int) throws -> ArraySlice<UInt8> {
    if StandardInput.isTerminal { context.console.note("type the value, then Enter and Ctrl-D") }
    var input = [UInt8]()
    var piece = [UInt8](repeating: 0, count: 1 << 16)
    while case let count = read(STDIN_FILENO, &piece, 1 << 16), count != 0 {
      guard count > 0 else {
        throw MigrationError(.usage, "cannot read standard input: \(String(cString: strerror(errno)))")
      }
      input += piece[..<count]
      guard input.count <= limit else {
        throw MigrationError(.usage, "standard input is longer than \(limit.byteSize)", hint: "use --file for a file")
      }
    }
    return input[...]
  }

  private func withoutNewline(_ input: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
    guard !arguments.isRaw, input.last == Self.newline else { return input }
    return input.dropLast(input.dropLast().last == UInt8(ascii: "\r") ? 2 : 1)
  }

  /// A rollback has to be able to store it as that type.
  private static func isWellFormed(_ value: Value) -> Bool {
    var text: String { String(decoding: value.bytes, as: UTF8.self) }
    return switch value.type {
    case .text, .blob: true
    case .int: Int64(text).map(String.init) == text
    case .real: Double(text) != nil && !value.bytes.contains(where: "xX\0".utf8.contains)
    case .json: JSONDocument.isValid(value.bytes)
    }
  }
}
