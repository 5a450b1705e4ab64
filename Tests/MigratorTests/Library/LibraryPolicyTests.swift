import Testing

@testable import MigratorKit
@testable import MigratorSQLite

@Suite struct LibraryPolicyTests {
  private typealias Policy = Migrator.Policy

  @Test func codeCanSayAllThatYAMLCan() throws {
    let written = try Policy(
      yaml: """
        version: 1
        database: ignored.sqlite
        batch_size: 7
        tables:
          notes: {fields: [title], version_column: none}
          billing.customers:
            key: [region, id]
            version_column: v
            when: id > 0
            guard: true
            renamed_from: clients
            fields:
              ssn: {bind: row, foreign: keep, renamed_from: tax_id}
              memo: {bind: none, when: "kind = 'private'", lookup: {}}
              email: {lookup: {normalize: [trim, lowercase, digits]}, into: sealed_email}
        """)
    let fields: [Policy.Field] = [
      .init("ssn", bind: .row, keepsForeign: true, renamedFrom: "tax_id"),
      .init("memo", bind: .unbound, when: "kind = 'private'", lookup: []),
      .init("email", bind: .column, lookup: [.trim, .lowercase, .digits], into: "sealed_email"),
    ]
    let customers = Policy.Table(
      "billing.customers", fields: fields, key: ["region", "id"], versionColumn: "v", when: "id > 0", isGuarded: true,
      renamedFrom: "clients")
    let built = try Policy(tables: [.init("notes", fields: ["title"], versionColumn: nil), customers], batchSize: 7)
    #expect(built == written)
    #expect(
      try Policy(tables: [.init("t", fields: ["a"])]) == Policy(yaml: "{version: 1, tables: {t: {fields: [a]}}}"))
  }

  @Test func codeCanChooseFormatsAndPaths() throws {
    let fields: [Policy.Field] = [
      .init("a", format: .cryptokit(encoding: .json)), .init("b", format: .lockbox(type: .date)),
      .init("c", format: .rails(digest: .sha1, deterministic: true, downcase: true)), .init("d", format: .prisma),
      .init("e", paths: ["$.cards[*].number", #"$.items[?@.category=="Note"].notes"#]),
    ]
    let written = try Policy(
      yaml: """
        version: 1
        tables:
          t:
            fields:
              a: {format: cryptokit, encoding: json}
              b: {format: lockbox, type: date}
              c: {format: rails, digest: sha1, deterministic: true, downcase: true}
              d: {format: prisma}
              e: {paths: ["$.cards[*].number", '$.items[?@.category=="Note"].notes']}
        """)
    #expect(try Policy(tables: [.init("t", fields: fields)]) == written)
  }

  @Test(arguments: [
    "<<", "null", "bind", "a\": {}, \"b", "a\\n\n\t# b", "é😀\u{2028}", String(repeating: "x", count: 2000),
  ])
  func noNameIsReadAsSyntax(_ name: String) throws {
    let table = try #require(try Policy(tables: [.init(name, fields: [.init(name)])]).checked.tables.first)
    #expect(table.name.value == name && table.fields.map(\.name.value) == [name])
  }

  @Test func theRulesOfYAMLHoldInCode() async throws {
    let table = Policy.Table("t", fields: ["a"])
    let cases: [(tables: [Policy.Table], batchSize: Int?, message: String)] = [
      ([], nil, "lists no `tables`"), ([table, table], nil, "`t`"), ([table], 0, "`batch_size` must be"),
      ([.init("t", fields: [])], nil, "lists no `fields`"), ([.init("t", fields: ["a", "a"])], nil, "`a`"),
      ([.init("t", fields: ["a", .init("b", into: "a")])], nil, "is repeated"),
      ([.init("t", fields: ["a\0b"])], nil, "NUL"), ([.init("t", fields: ["a"], key: [])], nil, "`key` is empty"),
      ([.init("t", fields: ["a"], when: " ")], nil, "`when` is empty"),
      ([.init("t", fields: [.init("a", paths: [])])], nil, "`paths` is empty"),
      ([.init("t", fields: [.init("a", format: .prisma, bind: .row)])], nil, "need the envelope"),
    ]
    for (tables, batchSize, message) in cases {
      let error = try await failure(.usage) { try Policy(tables: tables, batchSize: batchSize) }
      #expect(error.message.contains(message), "\(error)")
    }
  }

  @Test func aFaultHasAPlaceOnlyInTextThatSomeoneWrote() async throws {
    let app = try Workspace(.sqlite)
    func message(_ policy: Policy) async throws -> String {
      try await failure(.usage) { try await Migrator(database: app.location, policy: policy).plan() }.message
    }
    let fault = "customers has no column `mail`"
    #expect(try await message(Policy(tables: [.init("customers", fields: ["mail"])])) == fault)
    #expect(
      try await message(Policy(yaml: "version: 1\ntables: {customers: {fields: [mail]}}")) == "policy:2:31: \(fault)")
  }
}
