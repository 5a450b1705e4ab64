import FieldCrypto
import StoreAPI

/// Reads a snapshot back, a row at a time. Everything that it returns has been authenticated.
package final class SnapshotReader {
  package enum Item {
    case section(SnapshotFormat.Section)
    /// The fields' values, and then the marks.
    case row(RowKey, [Value?])
  }

  private let records: RecordReader
  private var section: SnapshotFormat.Section?

  /// `source` gives up to the number of bytes that it is asked for.
  package init(_ record: SnapshotRecord, key: EncryptionKey, source: @escaping (Int) throws -> [UInt8]) throws {
    let expected = SnapshotFormat.header(of: record)
    let header = try source(expected.count)
    guard header == expected else {
      if expected.starts(with: header) { throw SnapshotFault.truncated }
      // Another snapshot's id differs in nearly every digit.
      throw zip(header, expected).count(where: !=) > 4 ? SnapshotFault.foreign : SnapshotFault.altered
    }
    records = try Self.translatingErrors {
      RecordReader(try OpeningStream(key: key, associatedData: header, source: source))
    }
  }

  /// Authenticates the rest without parsing it.
  func readToEnd() throws { try Self.translatingErrors(records.readToEnd) }

  package func next() throws -> Item? {
    try Self.translatingErrors {
      switch (try records.mark(), section) {
      case (nil, _):
        return nil
      case (SnapshotFormat.tableMark, _):
        section = try records.json(SnapshotFormat.Section.self)
        return section.map(Item.section)
      case (SnapshotFormat.rowMark, let section?):
        let key = try section.key.map { _ in try records.value() ?? Value(text: "") }
        let width = section.fields.count + (section.marks?.count ?? 0)
        return .row(RowKey(key), try (0..<width).map { _ in try records.value() })
      default:
        throw SnapshotFault.altered
      }
    }
  }

  private static func translatingErrors<Result>(_ body: () throws -> Result) throws -> Result {
    do {
      return try body()
    } catch CryptoError.streamTruncated {
      throw SnapshotFault.truncated
    } catch CryptoError.streamAltered {
      throw SnapshotFault.altered
    }
  }
}
