import MigrationEngine
import MigrationPolicy
import StoreAPI
import Wording

// An owner has their file's key, so they can have written anything into it.
extension Tables {
  /// The table's record with nothing left in it that is the operator's to decide. Throws if the table is not for owners.
  func admittedFromOwner(_ table: ProtectedTable) throws -> ProtectedTable {
    let entry = policyEntry(for: table.name)
    let recorded = state.protectedTable(named: table.name)
    let isSetUp = try policy != nil || store.hasState()
    let wanted = recorded.map(\.ownerColumn) ?? (isSetUp ? entry?.keyPer?.value : table.ownerColumn)
    guard let wanted, table.ownerColumn.map({ catalog.sameName($0, wanted) }) == true, !table.fields.isEmpty else {
      throw MigrationError(ownersFile: "has the table \(table.name), which does not have that `key_per` here")
    }
    var admitted = table
    if entry != nil { admitted.key = [] }
    admitted.updateFields { field in
      // With no condition to go by, plaintext is left alone until a policy lists the field.
      field.isListed = entry != nil || (field.isListed && field.condition == nil)
      field.condition = nil
      field.isRollingBack = false
      field.holdsLookalikes = false
      // The column's own type takes its place, unless it was dropped beside a twin.
      field.originalType = ColumnType(sql: "text", base: "text")
    }
    return admitted
  }

  /// The policy's entry, with only the fields that the file has.
  func policyEntry(narrowedTo table: ProtectedTable) throws -> TablePolicy? {
    guard var entry = policyEntry(for: table.name) else { return nil }
    entry.fields = try table.fields.map { field in
      guard let listed = entry.fields.first(where: { catalog.sameName($0.name.value, field.column) }) else {
        throw MigrationError(ownersFile: "encrypts \(table.name).\(field.column), which the policy does not")
      }
      return listed
    }
    return entry
  }
}

extension TableDraft {
  /// Throws unless a first run under this entry would bind values as the owner's file does, since every later value of
  /// every owner will be bound that way.
  func requireOwnBindings() throws {
    for field in record.fields {
      let place = "\(table.name).\(field.column)"
      let wanted = entry.fields.first { $0.name.value == field.column }?.context?.value
      guard field.context == wanted ?? "\(entry.context?.value ?? table.name.name).\(field.column)" else {
        throw MigrationError(ownersFile: "has another context for \(place) than the policy would give")
      }
      guard field.bind != .row || field.rowKey == record.key else {
        throw MigrationError(ownersFile: "binds \(place) to another row key than the policy would")
      }
    }
  }
}

extension MigrationError {
  package init(ownersFile predicate: String) {
    self.init(
      .usage, "the export is an owner's, and \(predicate)",
      hint: "such a file adds only their own rows, to tables that the state or the policy gives `key_per`; "
        + "nothing was changed")
  }
}
