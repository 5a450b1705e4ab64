import FieldCrypto
import StoreAPI
import Wording

/// What a snapshot keeps of a column that is not encrypted: enough to tell later that the cell has changed.
///
/// It guards against accidents, inside a file that is authenticated, so a checksum will do.
struct CellMark: Hashable {
  private static let mostColumns = 8
  private static let summedBytes = 256

  /// The value's size, up to 255.
  let size: UInt8
  private let checksum: UInt32

  /// FNV-1a, of the value's first bytes.
  init(of value: Value) {
    size = UInt8(clamping: value.bytes.count)
    checksum = value.bytes.prefix(Self.summedBytes).withUnsafeBytes { bytes in
      bytes.reduce(2_166_136_261) { ($0 ^ UInt32($1)) &* 16_777_619 }
    }
  }

  init(stored: Value) {
    size = stored.bytes.first ?? 0
    checksum = stored.bytes.dropFirst().reduce(0) { $0 << 8 | UInt32($1) }
  }

  func append(to records: RecordWriter) {
    records.append(mark: ValueType.blob.rawValue)
    records.append(number: 5)
    records.append(mark: size)
    records.append(number: Int(checksum))
  }

  /// The columns that are most likely to tell one row from another. Documents and blobs may be costly to read.
  static func columns(of table: ProtectedTable, in catalog: TableCatalog, besides key: WalkKey) -> [String] {
    let taken = table.rewrittenColumns.union(key.names)
    let others = catalog.columns.filter { !taken.contains($0.name) && (!$0.isGenerated || $0.isIdentity) }
    let owner = others.filter { $0.name == table.ownerColumn }
    let unique = others.filter { catalog.isUnique($0.name) }
    let small = others.filter { $0.type.encoding != .blob && $0.type.encoding != .json }
    return Array((owner + unique + small).map(\.name).uniqued().prefix(mostColumns))
  }
}

extension TableCatalog {
  func isUnique(_ column: String) -> Bool {
    indexes.contains { $0.isUnique && $0.predicate == nil && $0.terms.map(\.column) == [column] }
  }
}
