import FieldCrypto
import LibraryFormats

/// Reads the input as a stored value of each other library's format, and as a plaintext of each kind of column.
struct LibraryTarget: FuzzTarget {
  private static let secret = Value(text: "ada@example.com")
  private static let forms = [
    ColumnForm(.text), ColumnForm(.real), ColumnForm(.boolean), ColumnForm(.decimal, declared: "numeric(8,2)"),
    ColumnForm(.timestampWithZone),
    ColumnForm(.number, declared: "datetime"), ColumnForm(.number, declared: "decimal"),
  ]

  private let formats: [LibraryFormat]
  private let codings: [any PlaintextCoding]

  init(key: EncryptionKey) throws {
    let usual = FormatRegistry.all.map { LibrarySettings($0) }
    let settings = usual + usual.flatMap { $0.alternatives.map(\.settings) }
    let place = ContainerPlace(table: "customers", column: "email", key: key)
    formats = try settings.map { try LibraryFormat($0, form: ColumnForm(.text), at: place) }
    let typed = ["float", "decimal", "datetime"].map { LibrarySettings(LockboxFormat(), options: ["type": $0]) }
    codings = (settings + typed + [LibrarySettings(CryptoKitFormat(), options: ["encoding": "json"])]).flatMap {
      Self.forms.map($0.coding)
    }
  }

  func seeds() throws -> [[UInt8]] {
    try formats.map { try Array(seal(Self.secret, with: $0).bytes) }
      + ["-12.50e+3", "2024-01-02 03:04:05.5 +0130"].map { Array($0.utf8) }
  }

  func test(_ input: [UInt8]) throws {
    let value = Value(.text, input[...])
    _ = KnownCiphertext.recognizing(value)
    for format in FormatRegistry.all { _ = format.resembles(value) }
    for coding in codings { _ = (coding.decode(input), coding.isExact(for: value)) }
    for format in formats {
      _ = try format.judge(value)
      let opened = try open(value, with: format)
      precondition(
        opened == nil || opened == Self.secret || input.isEmpty, "a value opened to something that was never sealed")
      guard format.canSeal(value) else { continue }
      let again = try open(seal(value, with: format), with: format)
      precondition(again == value, "a value did not come back")
    }
  }

  private func seal(_ value: Value, with format: LibraryFormat) throws -> Value {
    var stored: [UInt8] = []
    return Value(try format.seal(value, in: RowContext(), into: &stored), stored[...])
  }

  private func open(_ stored: Value, with format: LibraryFormat) throws -> Value? {
    var bytes: [UInt8] = []
    guard case .sealed(let type) = try format.open(stored, in: RowContext(), into: &bytes) else {
      precondition(bytes.isEmpty, "unauthenticated bytes were given out")
      return nil
    }
    return Value(type, bytes[...])
  }
}
