import FieldCrypto

@testable import MigrationEngine

/// Reads a snapshot to its end. The input's first byte chooses the layer that the rest stands for, because mutated
/// bytes never authenticate, and so would never reach the parser behind the encryption.
struct SnapshotTarget: FuzzTarget {
  private enum Layer: UInt8, CaseIterable {
    /// The whole file.
    case file
    /// What follows a good clear header.
    case stream
    /// The stream's plaintext.
    case records
    /// The same, placed so that a segment ends in its middle.
    case recordsAcrossSegments
  }

  private static let firstSegmentSize = 65_480
  private static let zeros = [UInt8](repeating: 0, count: firstSegmentSize)
  private static let section =
    [SnapshotFormat.tableMark] + sized(Array(#"{"id":1,"table":"t","key":["id"],"fields":["t.a","t.b"]}"#.utf8))

  private let key: EncryptionKey
  private let record: SnapshotRecord
  private let header: [UInt8]

  init(key: EncryptionKey) {
    self.key = key
    record = SnapshotRecord(
      id: String(repeating: "c4", count: 16), database: "", directory: "", file: "", keyID: key.id)
    header = SnapshotFormat.header(of: record)
  }

  func seeds() throws -> [[UInt8]] {
    let records = Self.section + Self.row(holding: Array("text".utf8)) + Self.row(holding: [])
    let stream = try sealed(records)
    return zip(Layer.allCases, [header + stream, stream, records, records]).map { [$0.rawValue] + $1 }
  }

  func test(_ input: [UInt8]) throws {
    guard let layer = input.first.flatMap(Layer.init) else { return }
    var rest = try file(of: Array(input.dropFirst()), at: layer)[...]
    do {
      let reader = try SnapshotReader(record, key: key) { count in
        defer { rest = rest.dropFirst(count) }
        return Array(rest.prefix(count))
      }
      var section: SnapshotFormat.Section?
      while let item = try reader.next() {
        switch item {
        case .section(let next): section = next
        case .row(let key, let values):
          // Those who read rows index them by the section's columns.
          let width = section.map { $0.fields.count + ($0.marks?.count ?? 0) }
          precondition(key.values.count == section?.key.count && values.count == width)
        }
      }
      precondition(rest.isEmpty, "the snapshot was accepted with bytes unread")
    } catch is SnapshotFault {}
  }

  private func file(of bytes: [UInt8], at layer: Layer) throws -> [UInt8] {
    switch layer {
    case .file: return bytes
    case .stream: return header + bytes
    case .records: return try header + sealed(bytes)
    case .recordsAcrossSegments:
      let room = Self.firstSegmentSize - Self.section.count - Self.row(holding: []).count - bytes.count / 2
      let filler = Self.row(holding: Array(Self.zeros.prefix(max(room, 0))))
      return try header + sealed(Self.section + filler + bytes)
    }
  }

  private func sealed(_ records: [UInt8]) throws -> [UInt8] {
    var bytes: [UInt8] = []
    let stream = try SealingStream(key: key, associatedData: header) { bytes += $0 }
    try stream.write(records[...])
    try stream.finish()
    return bytes
  }

  /// The key 1, the text, and a NULL.
  private static func row(holding text: [UInt8]) -> [UInt8] {
    let key = [ValueType.int.rawValue] + sized([UInt8(ascii: "1")])
    let field = [ValueType.text.rawValue] + sized(text)
    return [SnapshotFormat.rowMark] + key + field + [0]
  }

  private static func sized(_ bytes: [UInt8]) -> [UInt8] {
    withUnsafeBytes(of: UInt32(bytes.count).bigEndian, Array.init) + bytes
  }
}
