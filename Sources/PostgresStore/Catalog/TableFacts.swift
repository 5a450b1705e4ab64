import StoreAPI

/// All that the catalog says of one table.
struct TableFacts {
  let relation: Relation
  let attributes: [Attribute]
  let indexes: [Index]
  let constraints: [Constraint]
  let reactions: [Reaction]
  let dependents: [Dependent]
  let routines: [Routine]
  let code: [StoredCode]
  let reader: CodeReader
  let publications: [Publication]
  let changedCollations: [ChangedCollation]
  /// By the id of their dependents.
  private(set) var references: [Int: Reference] = [:]
  /// Without its hazards.
  private(set) var table: TableCatalog

  init(_ name: TableName, on server: Server) throws {
    relation = try Relation.load(name, server)
    attributes = try Attribute.all(of: name, server)
    indexes = try Index.all(of: name, server)
    constraints = try Constraint.all(of: name, server)
    reactions = try Reaction.all(on: name, server)
    dependents = try Dependent.all(of: name, server).filter { !$0.isGuard }
    routines = try Routine.all(around: name, server)
    code = try StoredCode.all(around: name, server)
    reader = CodeReader(of: name, columns: attributes.map(\.name), through: code)
    publications = try Publication.all(of: name, server)
    changedCollations = try ChangedCollation.all(under: name, server)
    let dialect = PostgresDialect(name, relation, attributes, shards: try Shards(of: name, on: server))
    table = TableCatalog(name: name, dialect: dialect)
    table.columns = attributes.map(\.column)
    table.keys = try keys(on: server)
    table.columnLists = publications
    table.indexes = indexes.map { $0.described(in: table) }
    table.isPartOfAnother = relation.root != nil
    table.checks = constraints.compactMap { $0.check(in: table) }
    table.guardTriggers = reactions.filter(\.isGuard).map { $0.firing == .origin || $0.firing == .always }
    table.reader = reader
    table.bytes = relation.bytes
    table.definition = definition
    for dependent in dependents { references[dependent.id] = try Reference(dependent, server) }
  }

  private var definition: String {
    let columns = attributes.map {
      [$0.name, $0.declared, "\($0.isNullable)", $0.expression, $0.collation, $0.storage, $0.compression]
        .map { $0 ?? "" }.joined(separator: " ")
    }
    // Postgres moves casts to text and their parentheses about each time it reads its own output back.
    let expressions = (indexes.map(\.definition) + constraints.map(\.definition)).map {
      $0.replacing("::text[]", with: "").replacing("::text", with: "").filter { $0 != "(" && $0 != ")" }
    }
    let others = reactions.map { $0.setting($0.firing) } + dependents.map(\.description)
    return (columns + expressions + others).joined(separator: "\n")
  }
}
