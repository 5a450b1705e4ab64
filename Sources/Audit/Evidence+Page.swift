import Discovery
import MigrationEngine
import Wording

// What the report says, and in which order, for Markdown and HTML alike.
extension Evidence {
  package var markdown: [String] { page.markdown }
  package var html: [String] { page.html }

  private var page: Page {
    let sections: [(title: String, blocks: [Page.Block])] = [
      ("Verdict", verdictBlocks), ("Coverage", coverageBlocks), ("Left in plaintext", plaintextBlocks),
      ("Keys", keyBlocks), ("Scrub", scrubBlocks),
      ("Migrations and snapshots", migrationBlocks), ("Out of reach", reachBlocks), ("History", historyBlocks),
    ]
    let facts = Page.Block.facts([
      ("Engine", engine), ("Made", generatedAt.readableTime), ("By", "migrator \(version)"),
      ("Counts from", verification == nil ? "the last recorded validation" : "a verification made for this report"),
    ])
    return Page(
      title: "Encryption report: \(database)",
      blocks: [facts] + sections.filter { !$0.blocks.isEmpty }.flatMap { [.heading($0.title)] + $0.blocks })
  }

  private var verdictBlocks: [Page.Block] {
    let (tone, title): (Page.Tone, String) =
      switch verdict.status {
      case .faults: (.bad, "Faults were found")
      case .unfinished: (.caution, "Work is unfinished")
      case .notValidated: (.caution, "Not validated")
      case .nothingEncrypted: (.caution, "Nothing is encrypted")
      case .plaintextRemains: (.caution, "Validated, but plaintext remains")
      case .encrypted: (.good, "Encrypted as the policy asks, when last checked")
      }
    return [.verdict(tone, title: title, text: verdict.message)] + list(verdict.reasons)
  }

  private var coverageBlocks: [Page.Block] {
    let shown = tables.filter { !$0.fields.isEmpty }
    guard !shown.isEmpty else { return [] }
    let source =
      verification != nil
      ? "These counts were taken for this report."
      : "These counts were recorded by the last run that had work to do in each table. A run with nothing to do, "
        + "verify, rotate and finalize record none. For today's counts, make the report with --verify."
    return [.paragraph("\(source) A percentage is the authenticated share of the values that are not NULL."), .legend]
      + shown.flatMap { table -> [Page.Block] in
        let rows = table.fields.map { [.text($0.column), $0.bar, .text($0.findings), .text($0.protection)] }
        return [
          .subheading(table.table), .paragraph(table.summary),
          .table(columns: ["Field", "Coverage", "Values", "Protection"], rows: rows),
        ]
      }
  }

  private var plaintextBlocks: [Page.Block] {
    table(
      ["Table", "Column", "Why it is named", "Reviewed"],
      plaintext.columns.map { [$0.table, $0.column, $0.reason, $0.isReviewed ? "yes" : "no"] },
      after: "By their names and a sample of their values, these columns look sensitive or repeat a field. "
        + "One counts as reviewed once the policy gives it a sensitivity that is not encrypted.")
  }

  private var keyBlocks: [Page.Block] {
    guard !keys.isEmpty else { return [] }
    let rows = keys.map {
      [
        $0.id.description, $0.status == .rotating ? "being rotated out" : $0.status.rawValue, $0.since.readableTime,
        $0.retiredAt?.readableTime ?? "", $0.ageDays.map { $0 == 0 ? "under a day" : $0.counting("day") } ?? "",
        $0.snapshots.map { "migration \($0)" }.joined(separator: ", "),
      ]
    }
    let ways = slots.map { slot in
      slot.isDamaged ? "damaged" : "\(slot.kind.noun)\(slot.kdf.map { " (\($0.rawValue))" } ?? "")"
    }
    let ownerKeys = owners.map {
      "Owners' keys: \($0.held.grouped) under the main key, \($0.locked.grouped) held by their owners, "
        + "\($0.forgotten.grouped) destroyed."
        + ($0.owesScrub ? " A replaced or destroyed one may still be in the database's files." : "")
    }
    let facts = [
      lastRotationAt.map { "The last rotation began at \($0.readableTime)." } ?? "No rotation of this key is recorded.",
      ways.isEmpty
        ? "The database has no slots: the key is kept elsewhere."
        : "The key is wrapped in the database, in \(ways.count.counting("slot")): \(ways.joined(separator: ", ")).",
      ownerKeys,
    ]
    return table(["Key id", "Status", "Since", "Retired", "Age", "Snapshots"], rows) + list(facts.compactMap(\.self))
  }

  private var scrubBlocks: [Page.Block] {
    table(
      ["Table", "Scrub", "Last run", "Shortfalls"],
      tables.map {
        [
          $0.table, $0.scrub.status.rawValue.spaced, $0.scrub.time?.readableTime ?? "never",
          $0.scrub.shortfalls.joined(separator: "; "),
        ]
      }, after: "An update leaves the old value in the database's files, until a scrub removes it.")
  }

  private var migrationBlocks: [Page.Block] {
    let rows = migrations.map { migration in
      let snapshot = migration.snapshot
      let file = snapshot.path.map { ": \($0), \(snapshot.rows.counting("row")), \(snapshot.bytes.byteSize)" }
      return [
        String(migration.id), migration.status.rawValue.spaced, migration.startedAt.readableTime,
        migration.finishedAt?.readableTime ?? "", migration.fields.joined(separator: ", "),
        snapshot.status == "missing" ? "not found from this machine" : snapshot.status + (file ?? ""),
      ]
    }
    return table(
      ["Migration", "Status", "Started", "Finished", "Fields", "Snapshot"], rows,
      after: "A snapshot holds a migration's original values, encrypted, until finalize deletes it.")
  }

  private var reachBlocks: [Page.Block] {
    [.paragraph("migrator can neither see nor clean these places. Plaintext may be in any of them.")]
      + list(outOfReach.map(\.message))
  }

  private var historyBlocks: [Page.Block] {
    let rows = history.map { entry in
      let details = ([entry.counts.listing(Outcome.all)] + entry.notes).filter { !$0.isEmpty }
      return [
        entry.time.readableTime, entry.command, entry.status, entry.user, entry.keyID?.description ?? "",
        details.joined(separator: "; "),
      ]
    }
    return table(
      ["Time", "Command", "Status", "User", "Key id", "Details"], rows,
      after: "Each command that wrote, oldest first. Like all records here, it is not authenticated: "
        + "whoever can write to migrator's tables can change it.")
  }

  private func list(_ items: [String]) -> [Page.Block] { items.isEmpty ? [] : [.list(items)] }

  private func table(_ columns: [String], _ rows: [[String]], after introduction: String? = nil) -> [Page.Block] {
    guard !rows.isEmpty else { return [] }
    let filled = columns.indices.filter { column in rows.contains { !$0[column].isEmpty } }
    return (introduction.map { [.paragraph($0)] } ?? [])
      + [.table(columns: filled.map { columns[$0] }, rows: rows.map { row in filled.map { .text(row[$0]) } })]
  }
}

extension Evidence.Table {
  fileprivate var summary: String {
    [
      validatedAt.map { "\((rows ?? 0).counting("row")), read at \($0.readableTime)." } ?? "Not validated.",
      keyPer.map { "Each owner has a key, by \($0)." },
      hasGuard ? "The policy asks for a guard against plaintext." : nil,
    ].compactMap(\.self).joined(separator: " ")
  }
}

extension Evidence.Field {
  fileprivate var bar: Page.Cell {
    guard let coverage else { return .text("not validated") }
    guard coverage.values > 0 else { return .text(coverage.percentage) }
    let isTwinned = twinPlaintext == .kept
    let segments = [
      Page.Segment(kind: isTwinned ? .twinned : .authenticated, size: coverage.authenticated),
      Page.Segment(kind: .unopened, size: coverage.unopened), Page.Segment(kind: .excluded, size: coverage.excluded),
      Page.Segment(kind: .exposed, size: coverage.plaintext + coverage.faulty),
    ]
    return .bar(segments, label: coverage.percentage + (isTwinned ? ", plaintext kept" : ""))
  }

  fileprivate var findings: String {
    guard let counts else { return "" }
    let others = counts.listing(Outcome.statuses([.excluded, .kept, .locked, .forgotten, .skipped]) + Outcome.faults)
    return [
      "\(counts[.sealed].grouped) authenticated", others, counts[.null] > 0 ? "\(counts[.null].grouped) NULL" : "",
    ].filter { !$0.isEmpty }.joined(separator: ", ")
  }

  fileprivate var protection: String {
    let parts: [String?] = [
      format, bind.map { $0 == .unbound ? "not bound" : "bound to its \($0.rawValue)" },
      libraryKeyID.map { "under the library's key \($0)" }, blindIndex.map { "blind index in \($0)" },
      twin.map { "in the twin \($0), plaintext \(twinPlaintext?.rawValue ?? "")" },
      paths.map { "only at \($0.joined(separator: ", "))" }, when.map { "only when \($0)" },
      isInPolicy ? nil : "no longer in the policy",
    ]
    return parts.compactMap(\.self).joined(separator: "; ")
  }
}

extension String {
  fileprivate var spaced: String { replacing("_", with: " ") }
}
