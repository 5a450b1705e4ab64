import MigrationEngine
import StoreAPI
import Wording

/// The snapshots that may hold an owner's values, under the main key. None records whose rows it holds, and some of
/// those may since have been deleted.
struct OwnerSnapshots {
  private let owner: String
  private let snapshots: Snapshots
  private let state: State

  init(of owner: String, among snapshots: Snapshots, state: State) {
    self.owner = owner
    self.snapshots = snapshots
    self.state = state
  }

  private var danger: String { "may hold the values of owner \(owner), under the main key" }

  var migrations: [Migration] {
    let owned = state.tables.filter(\.hasOwners)
    return state.migrations.filter { migration in
      // One that was rolled back has left no record of its tables.
      migration.status == .rolledBack || owned.flatMap(\.fields).contains { $0.migration == migration.id }
        || migration.fields.contains { name in owned.contains { name.hasPrefix("\($0.name).") } }
    }
  }

  /// Those that the state keeps, or whose files are where it says.
  var kept: [Finding] {
    migrations.filter(isKept).map {
      Finding(
        .snapshotHoldsOwner, "the snapshot of migration \($0.id) \(danger)", remedy: snapshots.remedy(for: $0.snapshot))
    }
  }

  /// Those that could not be found when they were to be deleted.
  var lost: [Finding] {
    let paths = migrations.flatMap { migration in
      let record = migration.snapshot
      let isLost = record.wasNotFound == true || (record.status == .pending && snapshots.isOutOfReach(record))
      return (record.leftovers ?? []) + (isLost && !isKept(migration) ? [snapshots.places(of: record)[0]] : [])
    }
    return paths.map {
      Finding(
        .snapshotHoldsOwner, "the snapshot \($0) \(danger), and was out of reach when it was to be deleted",
        remedy: "find it and delete it, with any .partial file; once no copy is left, add \(option: .assumeNoSnapshot)")
    }
  }

  /// Those that the state knows nothing of.
  func unrecorded() throws -> [Finding] {
    let contexts = state.tables.filter(\.hasOwners).flatMap(\.fields).map(\.context)
    return try snapshots.unrecorded(holding: Set(contexts)).map {
      Finding(
        .snapshotHoldsOwner, "the snapshot \($0), of which this database has no record, \(danger)",
        remedy:
          "finalize the database that took it, or delete it; if that database never had this owner's rows, add \(option: .assumeNoSnapshot)"
      )
    }
  }

  private func isKept(_ migration: Migration) -> Bool {
    migration.snapshot.status == .ready || !snapshots.files(of: migration.snapshot).isEmpty
  }
}
