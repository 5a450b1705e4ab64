import LibraryFormats
import MigrationPolicy
import PolicyYAML
import StoreAPI
import Wording

/// Proposals as the text of a policy, with their reasons in comments.
struct PolicyWriter {
  let proposals: [Proposal]
  let framework: Framework?
  let warnings: [Finding]
  /// The setting's value.
  let database: String
  let phrasing: any Phrasing

  var text: String {
    let hasFields = proposals.contains(where: \.hasFields)
    let head =
      [
        "# Proposed by `migrator init`, from the names of columns and a sample of their values. It can be wrong either",
        "# way: add what it has missed, and give `sensitivity: low` to what may stay in plaintext.",
        "# SQL cannot search, sort or sum an encrypted column; `lookup: {}` keeps searches for an equal value.",
      ] + (framework.map { ["#", "This schema is \($0.title)'s.".asYAMLComment, $0.advice.asYAMLComment] } ?? [])
    let settings = [
      "version: \(Policy.formatVersion)", "database: \(database.asYAMLScalar)", "",
      "# The lowest tier that is encrypted. `high` leaves the medium fields in plaintext.", "encrypt: medium", "",
    ]
    let opening =
      hasFields
      ? ["tables:"] : ["# Nothing that can be encrypted was found. To list a table, remove the {}.", "tables: {}"]
    let notes = warnings.isEmpty ? [] : [""] + warnings.map(\.message.asYAMLComment)
    let tables = proposals.map(lines).joined(separator: [""])
    return (head + settings + opening + tables + notes).map { $0 + "\n" }.joined()
  }

  /// The comment by which a policy mentions a column that it cannot list.
  static func note(blocking column: String, in table: TableName) -> String {
    "\(Policy.blockedMark)\(table).\(column)".asYAMLComment
  }

  /// `name: {options}`.
  static func entry(for field: FieldPolicy) -> String {
    var options = ["sensitivity: \(field.sensitivity.rawValue)"]
    if let library = field.library {
      options += settings(of: library)
    } else if field.bind != .column {
      options.append("bind: \(field.bind.rawValue)")
    }
    if let steps = field.lookup?.normalize.map(\.rawValue) {
      options.append(steps.isEmpty ? "lookup: {}" : "lookup: {normalize: [\(steps.joined(separator: ", "))]}")
    }
    if let pad = field.pad { options.append("pad: \(pad)") }
    if field.empty == .keep { options.append("empty: keep") }
    if field.checks == .drop { options.append("checks: drop") }
    if let context = field.context { options.append("context: \(context.value.asYAMLScalar)") }
    if let twin = field.into { options.append("into: \(twin.value.asYAMLScalar)") }
    if !field.paths.isEmpty {
      options.append("paths: [\(field.paths.map(\.text.quotedForYAML).joined(separator: ", "))]")
    }
    if let condition = field.when { options.append("when: \(condition.value.quotedForYAML)") }
    if field.foreign != .report { options.append("foreign: \(field.foreign.rawValue)") }
    return "\(field.name.value.asYAMLScalar): {\(options.joined(separator: ", "))}"
  }

  private static func settings(of library: LibrarySettings) -> [String] {
    var settings = ["format: \(library.format.name)"]
    for option in library.format.options {
      if let word = library.options[option.name] { settings.append("\(option.name): \(word)") }
    }
    if library.isDeterministic { settings.append("deterministic: true") }
    if library.downcases { settings.append("downcase: true") }
    if let pad = library.pad { settings.append("pad: \(pad)") }
    if let names = library.keyVariables { settings.append("key_from: [\(names.joined(separator: ", "))]") }
    return settings
  }

  private func lines(of proposal: Proposal) -> [String] {
    let entry = proposal.base
    var table = ["\(entry.name.value.asYAMLScalar):"]
    if let owner = entry.keyPer { table.append("  key_per: \(owner.value.asYAMLScalar)") }
    if entry.versionColumn?.value != TablePolicy.defaultVersionColumn {
      table.append("  version_column: \(entry.versionColumn?.value.asYAMLScalar ?? "none")")
    }
    if let context = entry.context { table.append("  context: \(context.value.asYAMLScalar)") }
    if entry.isGuarded == true { table.append("  guard: true") }
    let fields =
      entry.fields.map { "\(Self.entry(for: $0))  # as a run has recorded it" }
      + proposal.candidates.flatMap { lines(of: $0, in: proposal) }
      + proposal.skipped.map { "\($0.column) is skipped: \($0.reason).".asYAMLComment }
    let margin = proposal.hasFields ? "  " : "  # "
    let mark =
      proposal.owner.map {
        ["  # A table of \($0.title)'s own, whose code would not decrypt it. Uncomment what may stay in plaintext."]
      } ?? []
    return mark + (table + ["  fields:"] + fields.map { "    " + $0 }).map { margin + $0 }
  }

  private func lines(of candidate: Candidate, in proposal: Proposal) -> [String] {
    let table = proposal.table.name
    let line = "\(Self.entry(for: candidate.field))  # \(candidate.reason)"
    if let review = candidate.review, let blocker = candidate.blocker {
      let notes = ["It stays readable, since \(blocker.message).", "Remedy: \(blocker.remedy.text(in: phrasing))"]
      return notes.map(\.asYAMLComment) + ["\(Self.entry(for: review))  # \(candidate.reason)"]
    }
    if proposal.owner != nil {
      let acceptance = "\(Self.entry(for: candidate.leftInPlaintext))  # \(candidate.reason)"
      return [
        Self.note(blocking: candidate.column, in: table), proposal.hasFields ? acceptance.asYAMLComment : acceptance,
      ]
    }
    if let blocker = candidate.blocker {
      return [Self.note(blocking: candidate.column, in: table)]
        + ["Cause: \(blocker.message).", "Remedy: \(blocker.remedy.text(in: phrasing))", line].map(\.asYAMLComment)
    }
    var notes: [String] = []
    if let cause = candidate.twinCause {
      notes += [
        "\(cause.message).",
        "So it gets a twin, and its plaintext stays until `migrator finalize`, which that may block too.",
      ]
    }
    if let cause = candidate.formatCause {
      notes += ["\(cause.message).", "So it is in migrator's envelope, which the application has to open itself."]
    }
    if candidate.field.lookup != nil && candidate.search == .unique {
      notes.append("Its unique index moves to a blind index.")
    }
    if candidate.field.checks == .drop {
      notes.append("A CHECK on it is set aside, so the application has to test its values.")
    }
    return notes.map(\.asYAMLComment) + [line]
  }
}

extension Proposal {
  fileprivate var hasFields: Bool { !entry.fields.isEmpty }
}
