/// The tables that hold our state. Each maps a name to a JSON record.
package enum StateTable: String, CaseIterable, Sendable {
  case meta, tables, migrations, checkpoints, keys, erasures, history

  /// Whether a replaced record may hold a wrapped key, and so must not linger in the database's files.
  package var holdsKeys: Bool { self == .meta || self == .keys }
}

package struct StateRecord: Sendable {
  package var table: StateTable
  package var name: String
  package var json: String

  package init(table: StateTable, name: String, json: String) {
    self.table = table
    self.name = name
    self.json = json
  }
}
