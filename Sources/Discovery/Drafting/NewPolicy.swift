import FieldCrypto
import MigrationEngine
import MigrationPolicy
import PolicyYAML
import StoreAPI
import Wording

/// `init`: a policy that was written from a discovery, and what is in it.
package struct NewPolicy: Encodable, Sendable {
  package struct Column: Encodable, Sendable {
    package enum Status: String, Encodable, Sendable {
      case listed, encrypted, blocked, skipped
    }

    package var table: String
    package var column: String
    package var status: Status
    package var reason: String
    package var kind: DataKind?
    package var sensitivity: Sensitivity?
    package var lookup: FieldPolicy.Lookup?
    package var into: String?
    package var blocker: Finding?
    /// Nil for the envelope.
    package var format: String?
    /// The field that it repeats, as `table.column`.
    package var copyOf: String?
    /// What its application's model needs.
    package var model: [String]?
  }

  package static let databaseVariable = "${MIGRATOR_DATABASE}"

  package let path: String
  /// The policy's setting, which never holds a URL.
  package let database: String
  package let frameworks: [Framework]
  package let tablesExamined: Int
  package let columns: [Column]
  package let warnings: [Finding]

  /// Refuses before the database is read. The write itself is exclusive too.
  package static func requireVacancy(at path: String) throws {
    guard (try? FileManager.default.attributesOfItem(atPath: path)) == nil else {
      throw MigrationError(
        .usage, "\(path) already exists, and init never overwrites a file",
        hint: "name another with \(option: .policy); `\(command: .plan, .strict)` shows what a policy lacks")
    }
    guard case let folder = URL(filePath: path).deletingLastPathComponent().path,
      !FileManager.default.isWritableFile(atPath: folder)
    else { return }
    throw MigrationError(
      .usage, "cannot create \(path): its folder is missing or read-only",
      hint: "name another place with \(option: .policy)")
  }

  package init(writing discovery: Discovery, to path: String, in phrasing: any Phrasing) throws {
    let catalog = discovery.catalog
    self.path = path
    database = Self.setting(for: catalog, from: path)
    frameworks = discovery.conventions.frameworks
    tablesExamined = discovery.examinedTables
    columns = discovery.proposals.flatMap(Self.columns)
    warnings = discovery.warnings + catalog.hazards.map(catalog.finding)
    let text = PolicyWriter(
      proposals: discovery.proposals, framework: frameworks.first, warnings: discovery.warnings, database: database,
      phrasing: phrasing
    ).text
    _ = try Policy(yaml: Array(text.utf8), file: path)
    let file = try PendingFile(at: path, permissions: 0o666)
    try file.write(Array(text.utf8))
    try file.publish()
  }

  /// A SQLite file's path from the policy's folder, if the setting can spell it; else the variable.
  private static func setting(for catalog: Catalog, from policy: String) -> String {
    guard catalog.engine == "sqlite" else { return databaseVariable }
    func folder(of path: String) -> [String] {
      URL(filePath: path).deletingLastPathComponent().resolvingSymlinksInPath().pathComponents
    }
    let start = folder(of: policy)
    let end = folder(of: catalog.label)
    let shared = zip(start, end).prefix { $0 == $1 }.count
    let steps = start[shared...].map { _ in ".." } + end[shared...] + [URL(filePath: catalog.label).lastPathComponent]
    let path = steps.joined(separator: "/")
    return (try? DatabaseSetting(path).resolve(environment: [:])) == path ? path : databaseVariable
  }

  private static func columns(of proposal: Proposal) -> [Column] {
    let table = proposal.table.name.description
    let encrypted = proposal.base.fields.map {
      Column(
        table: table, column: $0.name.value, status: .encrypted, reason: "as a run has recorded it",
        sensitivity: $0.sensitivity, lookup: $0.lookup, into: $0.into?.value)
    }
    let found = proposal.candidates.map {
      Column(
        table: table, column: $0.column, status: $0.blocker == nil ? .listed : .blocked, reason: $0.reason,
        kind: $0.kind, sensitivity: $0.field.sensitivity, lookup: $0.field.lookup, into: $0.field.into?.value,
        blocker: $0.blocker, format: $0.field.library?.format.name, copyOf: $0.original,
        model: $0.model.isEmpty || ($0.blocker != nil && !$0.awaitsColumn) ? nil : $0.model)
    }
    return encrypted + found + proposal.skipped.map { Column(table: table, column: $0, status: .skipped, reason: $1) }
  }
}
