import StoreAPI
import Wording

// What a rollback removes at its end, and what it says.
extension Rollback {
  func finish(unrestored: [Finding]) throws -> Summary {
    let counts = summary.counts
    summary.message = undoneValues
    if counts[.restored] > 0 { summary.message += ", took \(counts[.restored].grouped) from the snapshot" }
    if counts[.kept] > 0 { summary.message += ", left \(counts[.kept].counting("foreign value"))" }
    if let owed = unrestored.first, unrestored.allSatisfy({ $0.code == .lockTooLong }) {
      summary.end(
        .stopped, "\(summary.message); \(owed.message)",
        hint: "\(owed.remedy); with \(option: .forget) it accepts things as they are")
      return summary
    }
    guard unrestored.isEmpty else {
      summary.fail(
        because: "\(unrestored.count.counting("part")) of the schema could not be restored",
        hint: "see the warnings, then repeat the command; with \(option: .forget) it accepts things as they are")
      return summary
    }
    summary.message += " and restored the schema"
    if ledger.state.tables.isEmpty {
      summary.hint = "`\(command: .run)` encrypts again; `\(command: .rollback, .all, .purge)` removes \(purgeable)"
    } else {
      summary.hint = "`\(command: .run)` encrypts again; `\(command: .status)` shows what is still encrypted"
    }
    return try releaseKeys(after: summary)
  }

  var undoneValues: String {
    let decrypted = "decrypted \(summary.counts[.decrypted].counting("value"))"
    guard summary.counts[.reverted] > 0 else { return decrypted }
    return "converted \(summary.counts[.reverted].counting("value")) back"
      + (summary.counts[.decrypted] > 0 ? ", \(decrypted)" : "")
  }

  func finish(for owner: String) throws -> Summary {
    // No later pass reads these rows again.
    for table in ledger.state.tables where table.hasOwners {
      guard let described = tables.catalog.tables[table.name] else { continue }
      let key = try tables.layout([], of: table, for: .reading).selection.key
      if let missed = try RowCount.obstacle(toWalking: described, by: key, in: tables.store) {
        throw MigrationError(.failed, missed.message, hint: missed.remedy)
      }
    }
    let counts = summary.counts
    summary.message = "decrypted \(counts[.decrypted].counting("value")) of owner \(vault.scope.access?.owner ?? owner)"
    if counts.total(of: Outcome.leftovers) > 0 {
      summary.end(
        .failed, "\(summary.message); values are left: \(counts.listing(Outcome.leftovers))",
        hint: counts.remedies(for: Outcome.leftovers))
    }
    return summary
  }

  func nothingToDo() -> Summary {
    let hint: Advice? = ledger.state.liveMigrations.last.map {
      "migration \($0.id) is still in place: name it with \(option: .migration("\($0.id)")), or use \(option: .all)"
    }
    return Summary(.done, "nothing to roll back", hint: hint)
  }

  func failure(_ consequence: String) -> Summary {
    summary.end(
      .failed, "values are left: \(summary.counts.listing(Outcome.leftovers)); \(consequence)", hint: wayPastLeftovers)
    return summary
  }

  func purge(amending summary: inout Summary) throws {
    if !ledger.state.slots.isEmpty {
      // The slots may be the only copy of the key.
      try vault.dataKey()
      guard options.consent.forgets || options.ignoresUnlisted || ledger.state.key?.hasUntrackedValues != true else {
        throw MigrationError(
          .usage, "values that a rollback has stopped tracking may need the key that this would remove",
          hint: "save it with `\(command: .keysExport)`, then add \(option: .forget)")
      }
    }
    for migration in ledger.state.migrations { try snapshots.discard(migration) }
    try ledger.purge()
    summary.message += "; removed \(purgeable)"
    if reporter.warnings.contains(where: { $0.code == .snapshotMissing }) {
      summary.message += ", but for those in the warnings"
    }
    summary.hint = nil
  }

  private var purgeable: String {
    ledger.state.slots.isEmpty ? "the state and the snapshots" : "the state, the wrapped keys and the snapshots"
  }

  private var wayPastLeftovers: Advice {
    if summary.counts.total(of: [.locked, .forgotten]) > 0 {
      return
        "each owner decrypts with `\(command: .rollback, .owner("ID"))`; delete forgotten values; or add \(option: .forget) to leave them"
    }
    if summary.counts[.foreign] == 0 { return summary.counts.remedies(for: Outcome.leftovers) }
    if ledger.state.ownerKeys != nil {
      return "put back the rows of user_keys that hold their keys, or add \(option: .forget) to leave them"
    }
    return
      "a twin column that is about to be dropped holds values that are not ours: move them, or add \(option: .prefer("plaintext"))"
  }
}
