import StoreAPI
import Wording

/// The fields that a rollback undoes, by table id.
package struct RollbackScope {
  package enum Migrations: Equatable, Sendable {
    case latest
    case one(Int)
    case all
  }

  let isOfMissingFields: Bool
  private(set) var fields: [Int: Set<String>] = [:]
  private(set) var migrations: [Int] = []

  init(_ options: Rollback.Options, state: State, catalog: Catalog) throws {
    if options.purges && (options.migrations != .all || !options.tables.isEmpty) {
      throw MigrationError(
        .usage, "a purge removes all of migrator's state",
        hint: "use \(option: .purge) with \(option: .all) and no \(option: .table)")
    }
    isOfMissingFields = options.isOfMissingFields
    let recorded = state.tables.map(\.name)
    let named = try options.tables.map { written in
      // A table that is no longer recorded has been rolled back already.
      guard let name = catalog.table(named: written, among: recorded) ?? catalog.table(named: written) else {
        throw MigrationError(
          .usage, "there is no table `\(written)`",
          hint: Spelling.hint(for: written, among: recorded.map(\.description)))
      }
      return name
    }
    let isChosen = try Self.choice(options.owner == nil ? options.migrations : .all, in: state)
    for table in state.tables where named.isEmpty || named.contains(table.name) {
      guard options.owner == nil || table.hasOwners else { continue }
      let chosen = table.fields.filter {
        isOfMissingFields ? catalog.absence(of: $0, in: table) != nil : isChosen($0)
      }
      if !chosen.isEmpty || !table.abandonedEdits.isEmpty { fields[table.id] = Set(chosen.map(\.column)) }
      migrations += chosen.map(\.migration)
    }
    migrations = Set(migrations).sorted()
  }

  /// Plain `rollback` means the latest migration even once that is undone, so that typing it twice is harmless.
  /// Only an unfinished rollback of an older one comes before it.
  private static func choice(_ scope: Migrations, in state: State) throws -> (ProtectedField) -> Bool {
    switch scope {
    case .all:
      return { _ in true }
    case .one(let id):
      guard state.migrations.contains(where: { $0.id == id }) else {
        throw MigrationError(.usage, "there is no migration \(id)", hint: "`\(command: .status)` lists them")
      }
      return { $0.migration == id }
    case .latest:
      let begun = Set(state.tables.flatMap(\.fields).filter(\.isRollingBack).map(\.migration))
      let latest = state.migrations.last?.id ?? 0
      return { $0.isRollingBack || ($0.migration == latest && (begun.isEmpty || begun.contains(latest))) }
    }
  }
}

extension ProtectedTable {
  /// The edits to undo once `leaving` is gone: those of fields that are no longer protected, and with the last field
  /// the table's own.
  func edits(undoneWith leaving: Set<String>) -> [SchemaEdit] {
    let remaining = fields.compactMap { leaving.contains($0.column) ? $0.reverted : $0 }
    let staying = Set(remaining.map(\.column))
    return edits.filter { edit in
      if let conversion = edit.conversion {
        return !remaining.contains {
          edit.fields.contains($0.column) && $0.lineage.contains { $0.migration == conversion }
        }
      }
      if edit.kind == .dropCheck { return staying.isDisjoint(with: edit.fields) }
      return edit.kind != .guard && (staying.isEmpty || !staying.isSuperset(of: edit.fields))
    }
  }

  /// What an earlier rollback could not undo.
  var abandonedEdits: [SchemaEdit] { edits(undoneWith: []) }
}
