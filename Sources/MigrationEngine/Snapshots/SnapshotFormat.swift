import StoreAPI

/// The layout of a snapshot file, which docs/formats.md describes.
package enum SnapshotFormat {
  /// The one that is written. Version 1 has no marks.
  static let version = 2
  static let tableMark = UInt8(ascii: "T")
  static let rowMark = UInt8(ascii: "R")

  /// The clear lines that start the file. They are the stream's associated data.
  package static func header(of record: SnapshotRecord) -> [UInt8] {
    let magic = "migrator snapshot \(record.version ?? 1)\n"
    return Array((magic + #"{"id":"\#(record.id)","kid":"\#(record.keyID?.description ?? "")"}\#n"#).utf8)
  }

  /// Introduces the rows of one table.
  package struct Section: Codable, Sendable {
    /// The table's id in the state.
    package var id: Int
    package var table: String
    package var key: [String]
    /// The fields' contexts.
    package var fields: [String]
    /// The other columns, of which each row ends with a `CellMark`.
    package var marks: [String]?
  }
}

/// Why a snapshot cannot be used. The work goes on without it.
package struct SnapshotFault: Error {
  var code: Finding.Code
  var predicate: String

  static let missing = SnapshotFault(code: .snapshotMissing, predicate: "is missing")
  static let truncated = SnapshotFault(code: .snapshotTruncated, predicate: "is truncated")
  static let altered = SnapshotFault(code: .snapshotAltered, predicate: "has been altered")
  static let foreign = SnapshotFault(code: .snapshotForeign, predicate: "is foreign: it is not this migration's")
}
