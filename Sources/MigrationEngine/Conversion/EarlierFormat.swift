import FieldCrypto
import LibraryFormats

/// Opens and seals values in the format that a field is converted from.
final class EarlierFormat {
  let isOurs: Bool
  let isBeside: Bool
  private let descriptor: (any FormatDescriptor)?
  /// Nil once the conversion is over and its key is no longer given.
  private let format: (any ValueFormat)?

  /// Nil for a field that is converted from nothing.
  init?(of field: ProtectedField, keyring: any Keyring) throws {
    guard let source = field.source else { return nil }
    isOurs = !source.isForeign
    isBeside = field.hasSourceBeside
    descriptor = source.library?.settings.format
    format = field.needsSource ? try source.makeFormat(keyring: keyring) : try? source.makeFormat(keyring: keyring)
  }

  /// With no marker, a value that fails to open is damaged only if it is laid out as ciphertext.
  func open(_ stored: Value, in row: RowContext, into plaintext: inout [UInt8]) throws -> ValueClass {
    let stored = unwrapped(stored)
    guard let found = try format?.open(stored, in: row, into: &plaintext) else {
      return resembles(stored) ? .foreign : .plaintext
    }
    if found == .damaged, descriptor?.isSelfEvident == false, !resembles(stored) { return .plaintext }
    return found
  }

  /// What a value stands for: itself, unless it opens.
  func plaintext(of stored: Value, in row: RowContext) -> Value? {
    var bytes: [UInt8] = []
    switch try? open(stored, in: row, into: &bytes) {
    case .sealed(let type): return Value(type, bytes[...])
    case .sealedNull: return nil
    default: return stored
    }
  }

  func resembles(_ stored: Value) -> Bool { descriptor?.resembles(unwrapped(stored)) ?? false }

  /// Whether the value is its ciphertext, or has some between quotes, as a document with sealed members does.
  func isWithin(_ value: Value) -> Bool {
    guard descriptor?.isSelfEvident == true else { return resembles(value) }
    let pieces = value.bytes.split { $0 == UInt8(ascii: "\"") || $0 == UInt8(ascii: "'") }
    return resembles(value) || pieces.contains { $0.count >= KnownCiphertext.shortest && resembles(Value(.text, $0)) }
  }

  var hasKey: Bool { format != nil }

  /// Nil for a value that it cannot hold.
  func sealed(_ plaintext: Value, in row: RowContext) throws -> Value? {
    guard let format, format.canSeal(plaintext) else { return nil }
    var bytes: [UInt8] = []
    return Value(try format.seal(plaintext, in: row, into: &bytes), bytes[...])
  }

  /// A Postgres column of bytes that has become text holds them in hex.
  private func unwrapped(_ stored: Value) -> Value {
    guard descriptor?.storesBytes == true, stored.type != .blob, stored.bytes.starts(with: #"\x"#.utf8),
      let bytes = Hex.decode(stored.bytes.dropFirst(2))
    else { return stored }
    return Value(.blob, bytes[...])
  }
}
