import Discovery
import MigrationEngine
import Wording

/// The most that the evidence proves.
struct Verdict: Encodable, Sendable {
  /// The first that applies is the verdict.
  enum Status: String, Encodable, Sendable {
    case faults, unfinished
    case notValidated = "not_validated"
    case nothingEncrypted = "nothing_encrypted"
    case plaintextRemains = "plaintext_remains"
    case encrypted
  }

  var status = Status.nothingEncrypted
  var message = "No field of this database is recorded as encrypted."
  /// Everything that stands against the verdict `encrypted`, or narrows it.
  var reasons: [String] = []
}

extension Verdict {
  init(on evidence: Evidence) {
    self.init()
    guard !evidence.tables.isEmpty else {
      reasons = evidence.unreviewedPlaintext
      return
    }
    let counts = evidence.fields.compactMap(\.field.counts).reduce(OutcomeCounts(), +)
    let coverage = Coverage(counts)
    let objections: [(status: Status, reasons: [String])] = [
      (.faults, evidence.faults + evidence.tables.flatMap(\.lostEnforcement).map { $0 + "." }),
      (.unfinished, evidence.unfinishedWork), (.notValidated, evidence.gaps + evidence.unsettledCopies),
      (.nothingEncrypted, evidence.emptiness(coverage)),
      (.plaintextRemains, evidence.remainingPlaintext + evidence.unreviewedPlaintext),
    ]
    status = objections.first { !$0.reasons.isEmpty }?.status ?? .encrypted
    reasons = objections.flatMap(\.reasons) + evidence.limits
    let counted = evidence.fields.count { $0.field.counts != nil }
    let times = evidence.tables.compactMap(\.validatedAt).map(\.readableTime).sorted()
    guard let first = times.first, let last = times.last else {
      message = "No validation vouches for the values of the \(evidence.fields.count.counting("recorded field"))."
      return
    }
    message =
      "\(first == last ? "At \(first)" : "Between \(first) and \(last)"), "
      + "\(coverage.authenticated.grouped) of \(coverage.values.counting("value")) in \(counted.counting("field")) "
      + "\(coverage.authenticated == 1 ? "was" : "were") ciphertext that passed authentication. "
      + "This says nothing of later writes, or of columns that are not listed below."
  }
}

// Each check gives sentences, or none if it has no objection.
extension Evidence {
  fileprivate var fields: [(name: String, field: Field)] {
    tables.flatMap { table in table.fields.map { ("\(table.table).\($0.column)", $0) } }
  }

  private func sentences(about outcomes: [Outcome], _ predicate: (OutcomeCounts) -> String) -> [String] {
    fields.compactMap { name, field in
      field.counts.flatMap { $0.total(of: outcomes) > 0 ? "\(name) \(predicate($0))." : nil }
    }
  }

  fileprivate var faults: [String] {
    // Plaintext is what an unfinished run or rollback is expected to have.
    let outcomes = Outcome.faults.filter { $0 != .status(.plaintext) || !isInTransit }
    let counted = sentences(about: outcomes) { "has faults: \($0.listing(outcomes))" }
    guard verification == nil, let validated = tables.compactMap(\.validatedAt).max() else { return counted }
    // Some findings are in the history alone: those of other commands, and a run's in the tables that owed it nothing.
    let lastRun = counted.isEmpty ? history.last { $0.command == "run" }?.id : nil
    return counted
      + history.filter { ($0.time > validated || $0.id == lastRun) && $0.counts.total(of: outcomes) > 0 }.map {
        "The command \($0.command) of \($0.time.readableTime) found faults: \($0.counts.listing(outcomes))."
      }
  }

  private var isInTransit: Bool { tables.contains { [.encrypt, .decrypt, .restore].contains($0.phase) } }

  fileprivate var unfinishedWork: [String] {
    tables.compactMap { table in table.phase.map { "\(table.table) has not finished its \($0.rawValue) phase." } }
      + (keys.contains { $0.status == .rotating } ? ["A rotation is unfinished, so an earlier key is in use."] : [])
  }

  fileprivate var gaps: [String] {
    let unvalidated = tables.flatMap { table in
      let columns = table.fields.filter { $0.counts == nil }.map(\.column)
      return columns.isEmpty ? [] : ["Not validated in \(table.table): \(columns.joined(separator: ", "))."]
    }
    guard let verification, verification.status != .done else { return unvalidated }
    return ["The verification did not pass: \(verification.message)."] + verification.warnings.map { $0.message + "." }
      + unvalidated
  }

  fileprivate var unsettledCopies: [String] {
    guard plaintext.hadCopies, !plaintext.searchedForCopies else { return [] }
    return ["An earlier command found copies, and it takes the key to tell whether they are gone."]
  }

  fileprivate func emptiness(_ coverage: Coverage) -> [String] {
    let isEmpty = coverage.authenticated + coverage.unopened == 0 && fields.allSatisfy { $0.field.counts != nil }
    return isEmpty && !fields.isEmpty ? ["The recorded fields hold no encrypted value."] : []
  }

  fileprivate var remainingPlaintext: [String] {
    let twins = fields.filter { $0.field.twinPlaintext == .kept }.map {
      "\($0.name) still holds its plaintext beside the twin \($0.field.twin ?? ""), until finalize."
    }
    let skipped = sentences(about: [.status(.skipped)]) {
      "has \($0[.skipped].counting("plaintext value")) of owners whose keys were not at hand"
    }
    let scrubs = [(Scrub.Status.owed, "No complete scrub has followed"), (.partial, "The scrub fell short")]
    return twins + skipped
      + scrubs.compactMap { status, cause in
        let names = tables.filter { $0.scrub.status == status }.map(\.table).joined(separator: ", ")
        return names.isEmpty ? nil : "\(cause), so the database's files may hold old plaintext of \(names)."
      }
  }

  fileprivate var unreviewedPlaintext: [String] {
    let unreviewed = plaintext.columns.filter { !$0.isReviewed }
    let groups = [
      (unreviewed.filter { $0.copyOf == nil }, "Plaintext that looks sensitive, and that nobody has reviewed"),
      (unreviewed.filter { $0.copyOf != nil }, "Plaintext copies that nobody has reviewed"),
    ]
    return groups.filter { !$0.0.isEmpty }.map { columns, title in
      "\(title): \(columns.map { "\($0.table).\($0.column)" }.listing(atMost: 10))."
    }
  }

  fileprivate var limits: [String] {
    let unopened = Outcome.statuses([.locked, .forgotten, .kept])
    return sentences(about: [.status(.excluded)]) {
      "has \($0[.excluded].counting("value")) that the policy leaves in plaintext"
    }
      + sentences(about: unopened) {
        "has values that could not be opened, and so are unproven: \($0.listing(unopened))"
      }
      + fields.filter { $0.field.paths != nil }.map { "\($0.name) is encrypted only at its paths." }
      + fields.filter { !$0.field.isInPolicy }.map { "\($0.name) has left the policy, so new values stay plaintext." }
      + plaintext.warnings.map { $0.message + "." }
      + (plaintext.searchedForCopies
        ? [] : ["Copies of the fields were not searched for, since that takes their keys."])
      + (isRunning ? ["Another migrator was running while this report was made."] : [])
  }
}

extension String {
  /// A timestamp of ours, to the second: "2026-03-01 09:30:00 UTC".
  var readableTime: String { count == 24 && hasSuffix("Z") ? prefix(19).replacing("T", with: " ") + " UTC" : self }
}
