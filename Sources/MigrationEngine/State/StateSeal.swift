import FieldCrypto
import StoreAPI

/// Shows that a holder of the data key wrote the state's records, all of them and no others.
struct StateSeal: Recorded, Equatable {
  static let table = StateTable.meta
  static let name = "seal"
  private static let label = "migrator state"
  var recordName: String { Self.name }

  private var mac: String

  init(_ records: SealedRecords, under key: EncryptionKey) throws {
    mac = try key.derived(Self.label).code(of: records.message)
  }

  func covers(_ records: SealedRecords, under key: EncryptionKey) throws -> Bool {
    try key.derived(Self.label).isCode(mac, of: records.message)
  }
}

/// The records under a seal, as they are stored. Another release may spell the same record in another way.
struct SealedRecords {
  private var texts: [String: String] = [:]

  init(_ records: [StateRecord] = []) {
    for record in records { put(record) }
  }

  mutating func put(_ record: StateRecord) {
    let isBeside =
      record.table == .keys || (record.table == .meta && [StateSeal.name, Debts.name].contains(record.name))
    if !isBeside { texts["\(record.table.rawValue)/\(record.name)"] = record.json }
  }

  mutating func remove(_ name: String, from table: StateTable) { texts["\(table.rawValue)/\(name)"] = nil }

  /// Each part follows its length, so that no two sets of records give one message.
  fileprivate var message: [UInt8] {
    let parts = texts.sorted { $0.key.utf8.lexicographicallyPrecedes($1.key.utf8) }.flatMap { [$0.key, $0.value] }
    return parts.flatMap { "\($0.utf8.count):\($0)".utf8 }
  }
}
