import FieldCrypto
import MigrationEngine
import Wording

/// Reads an export, a record at a time. Each one is authentic, but the file is known to be whole only at its end.
final class ExportReader {
  typealias Source = (_ upTo: Int) throws -> [UInt8]

  enum Item {
    case ownerKey(WrappedOwnerKey)
    /// `table` is a position in the manifest, and the cells are as many as its columns.
    case row([Value?], table: Int)
    case erasure(Erasure)
  }

  let header: ExportFormat.Header
  let key: EncryptionKey
  let manifest: ExportFormat.Manifest
  private let name: String
  private let records: RecordReader
  private var section: Int?

  /// `unlock` finds the key that a header names. `name` stands for the file in messages.
  init(_ name: String, from source: @escaping Source, unlock: (ExportFormat.Header) throws -> EncryptionKey) throws {
    self.name = name
    var start: [UInt8] = []
    while start.count < ExportFormat.longestHeader,
      case let bytes = try source(ExportFormat.longestHeader - start.count),
      !bytes.isEmpty
    {
      start += bytes
    }
    let (header, length) = try Self.header(in: start, of: name)
    let key = try unlock(header)
    // Or the file's maker could pass for an owner whose key is in the database.
    guard header.owner?.row.keyID ?? key.id == key.id else { throw Self.damage(to: name) }
    var unread = start[length...]
    let records = try Self.translatingErrors(of: name) {
      let stream = try OpeningStream(
        key: ExportFormat.streamKey(from: key),
        associatedData: ExportFormat.associatedData(for: Array(start[..<length]))
      ) { count in
        if unread.isEmpty { return try source(count) }
        defer { unread = unread.dropFirst(count) }
        return Array(unread.prefix(count))
      }
      return RecordReader(stream)
    }
    manifest = try Self.translatingErrors(of: name) {
      guard try records.mark() == ExportFormat.Mark.manifest.rawValue else { throw CryptoError.streamAltered }
      return try records.json(ExportFormat.Manifest.self)
    }
    self.header = header
    self.key = key
    self.records = records
  }

  func next() throws -> Item? {
    try Self.translatingErrors(of: name) {
      while let byte = try records.mark() {
        switch (ExportFormat.Mark(rawValue: byte), section) {
        case (.ownerKey, _) where header.owner != nil:
          throw MigrationError(ownersFile: "holds a key beside that owner's")
        case (.erasure, _) where header.owner != nil: throw MigrationError(ownersFile: "marks a key as destroyed")
        case (.ownerKey, nil): return .ownerKey(try records.json(ExportFormat.OwnerKey.self).row)
        case (.erasure, _): return .erasure(try records.json(Erasure.self))
        case (.row, let table?):
          return .row(try manifest.tables[table].columns.map { _ in try records.value() }, table: table)
        case (.section, _):
          let table = try records.json(ExportFormat.Section.self).table
          guard manifest.tables.indices.contains(table) else { throw CryptoError.streamAltered }
          section = table
        default: throw CryptoError.streamAltered
        }
      }
      return nil
    }
  }

  static func damage(to name: String, _ predicate: String = "has been altered or cut") -> MigrationError {
    MigrationError(.failed, "\(name) \(predicate)", hint: "nothing was changed; try another copy of it, byte for byte")
  }

  private static func header(in start: [UInt8], of name: String) throws -> (ExportFormat.Header, length: Int) {
    let magic = ExportFormat.magic
    if start.isEmpty { throw damage(to: name, "is empty") }
    if magic.starts(with: start) { throw damage(to: name, "is cut off") }
    guard start.starts(with: ExportFormat.name) else {
      throw MigrationError(
        .usage, "\(name) is not an export",
        hint: "give a file from `export`, unchanged; one from `export \(option: .decrypt)` cannot be imported")
    }
    if start.starts(with: magic.dropLast() + [UInt8(ascii: "\r")]) {
      throw damage(to: name, "has had its line endings changed, as if it were text")
    }
    guard start.starts(with: magic) else {
      throw MigrationError(.usage, "\(name) is in a newer format", hint: "upgrade migrator; this one reads format 1")
    }
    guard let end = start[magic.count...].firstIndex(of: UInt8(ascii: "\n")),
      let header = try? JSONDecoder().decode(ExportFormat.Header.self, from: Data(start[magic.count..<end])),
      header.slots?.count ?? 0 <= ExportFormat.mostSlots
    else { throw damage(to: name) }
    return (header, end + 1)
  }

  private static func translatingErrors<Result>(of name: String, _ body: () throws -> Result) throws -> Result {
    do {
      return try body()
    } catch CryptoError.streamTruncated {
      throw damage(to: name, "is cut off")
    } catch CryptoError.streamAltered {
      throw damage(to: name)
    }
  }
}
