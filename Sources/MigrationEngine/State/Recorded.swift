import FieldCrypto
import StoreAPI
import Wording

/// A value that is kept in a state table.
///
/// Its property names are the stored format. Never rename one, and make a new one optional, so that what an earlier
/// release stored still decodes. A change that an earlier release must not overlook raises `StoredState.formatVersion`.
package protocol Recorded: Codable {
  static var table: StateTable { get }
  var recordName: String { get }
}

extension Recorded {
  package func record() throws -> StateRecord {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
    return StateRecord(
      table: Self.table, name: recordName, json: String(decoding: try encoder.encode(self), as: UTF8.self))
  }

  package init(_ record: StateRecord) throws {
    do {
      self = try JSONDecoder().decode(Self.self, from: Data(record.json.utf8))
    } catch {
      throw MigrationError(
        .failed, "the record `\(record.name)` in migrator's \(record.table.rawValue) table cannot be read",
        hint: "restore that table from a backup; the encrypted values need only the key")
    }
  }
}

extension [StateRecord] {
  func meta<Value: Recorded>(_ name: String) throws -> Value? {
    try first { $0.table == .meta && $0.name == name }.map(Value.init)
  }
}

extension StateStore {
  package func put(_ value: some Recorded) throws { try put(value.record()) }

  package func remove<Value: Recorded>(_ value: Value) throws {
    try removeRecord(named: value.recordName, from: Value.table)
  }

  package func all<Value: Recorded>(_ type: Value.Type) throws -> [Value] {
    try records(in: Value.table).map(Value.init)
  }
}
