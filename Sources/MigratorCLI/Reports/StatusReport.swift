import MigrationEngine
import Wording

/// What the database has recorded, for people.
struct StatusReport {
  private static let historyShown = 10

  let status: Status
  let phrasing: FlagPhrasing

  var lines: [String] {
    let title = "\(status.database) (\(status.engine))\(status.keyID.map { ", key \($0)" } ?? "")"
    let owners = status.owners.map {
      ["Owners' keys: \($0.held.grouped) under the main key, \($0.locked.grouped) held by their owners"]
    }
    return [title] + (owners ?? []) + keys + Section.titled("Migrations", status.migrations.flatMap(lines))
      + Section.titled("Tables", status.tables.flatMap(lines)) + history
      + Section.findings("Warnings", status.warnings, in: phrasing) + ["", next.text(in: phrasing)]
  }

  private var keys: [String] {
    guard status.keys.count > 1 else { return [] }
    let rows = status.keys.map { key in
      let kept = key.snapshots.isEmpty ? "" : "; the state keeps it wrapped for a snapshot"
      return switch key.status {
      case .current: [key.id.description, "current since \(key.since)"]
      case .rotating: [key.id.description, "being rotated out: keep it, and let the application open values under it"]
      case .retired:
        [
          key.id.description,
          "retired \(key.retiredAt ?? ""): it can go once `verify` passes, but for earlier backups, exports and files\(kept)",
        ]
      }
    }
    return Section.titled("Keys", Section.columns(rows))
  }

  private func lines(of migration: Status.Migration) -> [String] {
    let snapshot = migration.snapshot
    let file = snapshot.path.map { ", \($0) (\(snapshot.rows.counting("row")), \(snapshot.bytes.byteSize))" } ?? ""
    let finished = (migration.status == .rollingBack ? nil : migration.finishedAt).map { ", finished \($0)" } ?? ""
    return [
      "\(migration.id): \(migration.status.rawValue.replacing("_", with: " ")); started \(migration.startedAt)\(finished)",
      "  fields    \(migration.fields.joined(separator: ", "))", "  snapshot  \(snapshot.status)\(file)",
    ]
  }

  private func lines(of table: Status.Table) -> [String] {
    let rows = table.rowsTotal.map { "\(table.rowsDone.grouped) of \($0.counting("row"))" }
    let parts =
      if let phase = table.phase {
        ["\(phase.rawValue) is unfinished", rows]
      } else {
        [rows, table.validatedAt.map { "validated \($0)" }, table.isScrubbed ? "scrubbed" : "not scrubbed"]
      }
    let fields = table.fields.isEmpty ? "" : " (\(table.fields.joined(separator: ", ")))"
    return ["\(table.table)\(fields): \(parts.compactMap(\.self).joined(separator: ", "))"]
      + table.scrubShortfalls.map { "  \($0)" }
  }

  private var history: [String] {
    let rows = status.history.suffix(Self.historyShown).map { entry in
      let details = [entry.keyID.map { "key \($0)" } ?? "", entry.counts.listing(Outcome.all)] + entry.notes
      return [
        entry.time, entry.command, entry.status, entry.user, details.filter { !$0.isEmpty }.joined(separator: "; "),
      ]
    }
    let isCut = status.history.count > rows.count
    return Section.titled(
      isCut ? "History, the last \(rows.count); --json has it all" : "History", Section.columns(rows))
  }

  private var next: Advice {
    if status.isRunning { return "Another migrator is running now." }
    return "\(status.tables.isEmpty ? "Nothing is encrypted. " : "")Next: \(status.next)"
  }
}
