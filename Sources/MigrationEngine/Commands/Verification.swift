/// What `verify` found.
package struct Verification: Encodable, Sendable {
  package struct Table: Encodable, Sendable {
    package var table: String
    package var rows: Int
    package var fields: [Field]
    /// Rows whose values have changed since the snapshot, which is no fault. Nil with no snapshot to compare with.
    package var rowsDifferingFromSnapshot: Int?
  }

  package struct Field: Encodable, Sendable {
    package var column: String
    package var counts: OutcomeCounts
  }

  package var status = Summary.Status.done
  package var message = ""
  package var hint: String?
  package var counts = OutcomeCounts()
  package var tables: [Table] = []
  package var problems: [RowProblem] = []
  package var warnings: [Finding] = []

  package var summary: Summary {
    var summary = Summary(status, message, hint: hint)
    (summary.counts, summary.problems) = (counts, problems)
    return summary
  }
}

extension Session {
  /// Authenticates every value that the database has recorded as protected. It writes nothing.
  package func verify() throws -> Verification {
    do {
      return try attempting {
        if let owner = options.owner { try actAsOwner(owner, of: state.tables) }
        var result = try verification(comparesSnapshots: ownerAccess == nil)
        if result.status == .done, let unmet = try objectionToUnmetPolicy(sparingUndone: true) {
          (result.status, result.hint) = (.failed, Summary.unmetPolicyRemedy)
          result.message += ", but \(unmet)"
        }
        if options.seeksCopies, result.status == .done, let copies = try objectionToCopies(readingEverything: true) {
          (result.status, result.hint) = (.failed, Summary.copiesRemedy)
          result.message += ", but \(copies)"
        }
        result.warnings = warnings
        return result
      }
    } catch let stop as Stop {
      return Verification(
        status: .stopped, message: "stopped before every value was checked: \(stop.reason)",
        hint: "`verify` starts over each time; `migrator run` validates with checkpoints", warnings: warnings)
    }
  }

  func verification(comparesSnapshots: Bool, tolerating tolerated: [Outcome] = []) throws -> Verification {
    guard !state.liveMigrations.isEmpty else {
      return Verification(
        status: .failed, message: "nothing in \(catalog.label) is recorded as encrypted",
        hint: "check --database; `migrator run` encrypts the policy's fields")
    }
    _ = try keyring()
    var result = Verification()
    var unchecked = 0
    var ids: [Int] = []
    try phase(.validate) {
      for table in state.tables where ownerAccess == nil || table.hasOwners {
        let fields = presentFields(of: table)
        let layout = fields.isEmpty ? nil : try layout(fields, of: table, for: .reading)
        unchecked += table.listedFields.count - (layout?.slots.count { $0.field.isListed } ?? 0)
        guard let layout, !layout.slots.isEmpty else { continue }
        let tally = try validate(layout, mode: .transient)
        for (slot, counts) in zip(layout.slots, tally.fields) where counts[.sealed] == 0 {
          guard let stray = try strayCiphertext(of: slot.field, in: table) else { continue }
          warn(stray)
          unchecked += 1
        }
        let counts = zip(layout.slots, tally.fields).map { Verification.Field(column: $0.field.column, counts: $1) }
        result.tables.append(Verification.Table(table: table.name.description, rows: tally.rows, fields: counts))
        result.counts = result.counts + tally.counts
        result.problems += tally.problems.filter { !tolerated.contains($0.kind) }
        ids.append(table.id)
      }
    }
    if comparesSnapshots {
      let differing = try rowsDifferingFromSnapshots()
      for (index, id) in ids.enumerated() { result.tables[index].rowsDifferingFromSnapshot = differing[id] }
    }
    try warnOfUnheldKeys(result.counts)
    let faults = (Outcome.faults + [.skipped]).filter { !tolerated.contains($0) }
    result.message = "\(result.counts[.sealed].counting("value")) in \(ids.count.counting("table")) authenticated"
    if result.counts.total(of: [.locked, .forgotten]) > 0 {
      result.message += "; \(result.counts.listing([.locked, .forgotten])) could not be opened"
    }
    if result.counts.total(of: faults) > 0 {
      (result.status, result.hint) = (.failed, result.counts.remedies(for: faults))
      result.message = "found \(result.counts.listing(faults)); \(result.message)"
    } else if unchecked > 0 {
      (result.status, result.hint) = (.failed, "see the warnings; an unfinished migration needs `migrator run`")
      result.message = "\(unchecked.counting("field")) could not be checked; \(result.message)"
    }
    if state.migrations.contains(where: { $0.status == .rollingBack }) && result.status == .failed {
      result.hint = "a rollback is unfinished: repeat it, with its flags"
    }
    result.warnings = warnings
    return result
  }

  private func rowsDifferingFromSnapshots() throws -> [Int: Int] {
    let migrations = state.liveMigrations.filter { $0.snapshot.status == .ready }
    guard !migrations.isEmpty else { return [:] }
    return try phase(.compare) {
      var differing: [Int: Int] = [:]
      for migration in migrations {
        let tallies = try Snapshots(session: self).read(migration) { reader in
          try SnapshotWindow.walk(reader, of: migration, in: self, phase: .compare, fields: presentFields) {
            try SnapshotComparer($0, keyring: $1, window: $2)
          }
        }
        for (id, tally) in tallies ?? [:] { differing[id, default: 0] += tally.counts[.differsFromSnapshot] }
      }
      return differing
    }
  }
}
