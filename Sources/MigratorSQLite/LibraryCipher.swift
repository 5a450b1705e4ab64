import FieldCrypto
import LibraryFormats
import MigrationEngine
import Synchronization

/// Seals and opens one column's text in another library's format, as a run does.
///
///     let notes = try LibraryCipher(.fernet(), table: "people", column: "notes", secrets: ["FIELD_ENCRYPTION_KEY": key])
///     let stored = try notes.seal("likes tea")
///
/// Any number of threads may use it at once.
public final class LibraryCipher: Sendable {
  private let format: Mutex<Format>

  /// Safe to hand over because it is only ever used under the lock.
  private struct Format: @unchecked Sendable {
    let value: LibraryFormat
  }

  /// - Parameters:
  ///   - format: Any but the envelope, for which there is `EncryptedField`.
  ///   - table: The table's name at the first run.
  ///   - column: The column that holds the ciphertext.
  ///   - keys: The main keys, for CryptoKit and Tink.
  ///   - secrets: What any other format's key is made from, by the names of its library's variables.
  public init(
    _ format: Migrator.Policy.Format, table: String, column: String, keys: FieldKeys? = nil,
    secrets: [String: String] = [:]
  ) throws(MigratorError) {
    do {
      guard let settings = format.settings else {
        throw MigrationError(.usage, "the envelope is no other library's format", hint: "use EncryptedField")
      }
      guard let key = try settings.key.map(LibraryKeys(secrets: secrets).key) ?? keys?.current else {
        throw MigrationError(.usage, "`\(settings.format.name)` is under the main key", hint: "give `keys`")
      }
      var place = ContainerPlace(table: table, column: column, key: key)
      place.secret = settings.key?.variables.first.flatMap { secrets[$0] }
      if settings.key == nil { place.earlierKeys = keys?.others ?? [] }
      self.format = Mutex(Format(value: try LibraryFormat(settings, form: .unknown, at: place)))
    } catch {
      throw MigratorError(MigrationError(error))
    }
  }

  /// What to store: bytes for CryptoKit, and the UTF-8 of text for the others.
  public func seal(_ text: String) throws(MigratorError) -> Data { try seal(Data(text.utf8)) }

  /// The same for any bytes, such as those of a small file.
  public func seal(_ bytes: Data) throws(MigratorError) -> Data {
    try withFormat { format in
      let value = ColumnForm.unknown.respelled(Value(.blob, ArraySlice(bytes)))
      guard format.canSeal(value) else { throw MigrationError(.usage, "the format cannot hold that value") }
      var stored: [UInt8] = []
      _ = try format.seal(value, in: RowContext(), into: &stored)
      return Data(stored)
    }
  }

  /// Nil for what a library has sealed in place of NULL. Plaintext, and a damaged or foreign value, throw.
  public func open(_ stored: Data) throws(MigratorError) -> String? {
    try openBytes(stored).map { String(decoding: $0, as: UTF8.self) }
  }

  /// The same for any bytes.
  public func openBytes(_ stored: Data) throws(MigratorError) -> Data? {
    try withFormat { format in
      var bytes: [UInt8] = []
      switch try format.open(Value(.blob, ArraySlice(stored)), in: RowContext(), into: &bytes) {
      case .sealed: return Data(bytes)
      case .sealedNull: return nil
      case .plaintext: throw MigrationError(.failed, "the value is not encrypted in this format")
      default: throw MigrationError(.failed, "the value is altered, cut off, or under another key")
      }
    }
  }

  private func withFormat<Result: Sendable>(_ body: (LibraryFormat) throws -> Result) throws(MigratorError) -> Result {
    do {
      return try format.withLock { try body($0.value) }
    } catch {
      throw MigratorError(MigrationError(error))
    }
  }
}
