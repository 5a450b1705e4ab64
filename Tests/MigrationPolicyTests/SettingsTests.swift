import Foundation
import MigrationPolicy
import PolicyYAML
import Testing

struct SettingsTests {
  @Test func omittedSettingsTakeTheirDefaults() throws {
    let policy = try Policy(text: Policy.text(table: "fields: [a]"))
    #expect(policy == Policy(tables: [TablePolicy(name: Located("t"), fields: [FieldPolicy(name: Located("a"))])]))
  }

  @Test func everySettingIsRead() throws {
    let policy = try Policy(
      text: """
        version: 1
        database: app.sqlite
        batch_size: 2_500
        tables:
          billing.customers:
            key: [region, id]
            version_column: sealed
            when: active = 1
            guard: true
            renamed_from: clients
            fields:
              email:
                bind: row
                foreign: keep
                when: "kind = 'private'"
                lookup: {normalize: [trim, lowercase, digits]}
                into: email_ciphertext
                renamed_from: mail
        """)
    var field = FieldPolicy(name: Located("email"))
    field.bind = .row
    field.foreign = .keep
    field.when = Located("kind = 'private'")
    field.lookup = .init(normalize: [.trim, .lowercase, .digits])
    field.into = Located("email_ciphertext")
    field.renamedFrom = Located("mail")
    var table = TablePolicy(name: Located("billing.customers"), fields: [field])
    table.key = [Located("region"), Located("id")]
    table.versionColumn = Located("sealed")
    table.when = Located("active = 1")
    table.isGuarded = true
    table.renamedFrom = Located("clients")
    #expect(policy == Policy(database: DatabaseSetting("app.sqlite"), batchSize: 2500, tables: [table]))
  }

  @Test(arguments: [
    "fields: [b, a]", "fields:\n- b\n- a", "fields:\n  b:\n  a:", "fields: {b, a}", "fields: {b: null, a: {}}",
    "fields: [b, a: ~]", "fields:\n  - b: {bind: column}\n  - a",
  ])
  func everyFormOfFieldsKeepsTheOrderWritten(settings: String) throws {
    #expect(try table(settings).fields == ["b", "a"].map { FieldPolicy(name: Located($0)) })
  }

  @Test func shortFormsMeanTheSameAsLongOnes() throws {
    #expect(try table("key: id\nfields: [a]").key == [Located("id")])
    #expect(try table("version_column: none\nfields: [a]").versionColumn == nil)
    let lookups = try table(
      "fields: {a: {lookup: {}}, b: {lookup: true}, c: {lookup: false}, d: {lookup: {normalize: trim}}}")
    #expect(lookups.fields.map(\.lookup) == [.init(), .init(), nil, .init(normalize: [.trim])])
  }

  @Test func namesRememberWhereTheyWereWritten() throws {
    let table = try table("fields: [é, b]\nwhen: x > 1")
    let places = [table.name, table.fields[1].name, table.when].map { $0?.location?.description }
    #expect(places == ["p.yaml:3:3", "p.yaml:4:17", "p.yaml:5:11"])
  }

  @Test(arguments: [
    ("feilds: [a]", "4:5", "did you mean `fields`?"),
    ("fields: [a]\ncolour: red", "5:5", "choose from `fields`, `key`"),
    ("fields: [a]\nbind: row", "5:5", "belongs under a field"),
    ("fields: [a]\nfields: [b]", "5:5", "first appears on line 4"),
    ("fields: [a, b, a]", "4:20", "`a` is repeated"),
    ("fields: {a: , a: }", "4:19", "`a` is repeated"),
    ("fields: a", "4:13", "a list or a mapping"),
    ("fields: []", "4:13", "lists no `fields`"),
    ("key: id", "3:3", "lists no `fields`"),
    ("- a", "4:5", "must be a mapping, but is a list"),
    ("fields: [[a]]", "4:14", "must be a name"),
    ("fields: ['']", "4:14", "is empty"),
    (#"fields: ["a\0b"]"#, "4:14", "NUL"),
    ("fields: {a: row}", "4:17", "{bind: row}"),
    ("fields: {a: {bnid: row}}", "4:18", "did you mean `bind`?"),
    ("fields: {a: {bind: rows}}", "4:24", "did you mean `row`?"),
    ("fields: {a: {foreign: }}", "4:18", "`report` or `keep`"),
    ("fields: {a: {lookup: }}", "4:18", "lookup: {}"),
    ("fields: {a: {lookup: {normalise: []}}}", "4:27", "did you mean `normalize`?"),
    ("fields: {a: {lookup: {normalize: [lower_case]}}}", "4:39", "did you mean `lowercase`?"),
    ("fields: {a: {into: null}}", "4:24", "in quotes"),
    ("fields: {a: {into: b}, b: }", "4:24", "a column of its own"),
    ("fields: [encryption_version]", "4:14", "a column of its own"),
    ("fields:\n  a:\n  bind: row", "6:7", "indent options further"),
    ("fields:\n- a:\n  bind: row", "6:7", "indent options further"),
    ("fields: [a]\nkey: []", "5:10", "`key` is empty"),
    ("fields: [a]\nkey: [id, id]", "5:15", "`id` is repeated"),
    ("fields: [a]\nversion_column: no", "5:21", "write `none`"),
    ("fields: [a]\nguard: maybe", "5:12", "true or false"),
    ("fields: [a]\nwhen:", "5:5", "an SQL condition"),
    ("fields: [a]\nwhen: !archived AND x", "5:11", "starts with `!`"),
  ])
  func aFaultInATableIsPlacedAndExplained(settings: String, place: String, words: String) {
    expectRefusal(of: Policy.text(table: settings), at: place, saying: words)
  }

  @Test(arguments: [
    ("# nothing yet\n", "1:1", "is empty"),
    ("- a", "1:1", "must be a mapping"),
    ("tables: {t: {fields: [a]}}", "1:1", "add `version: 1`"),
    ("new_key: 1\nversion: 2", "2:10", "upgrade migrator"),
    ("version: one", "1:10", "must be 1"),
    ("verison: 1", "1:1", "did you mean `version`?"),
    ("version: 1", "1:1", "lists no `tables`"),
    ("version: 1\ntables: [t]", "2:9", "must be a mapping"),
    ("version: 1\nbatch_size: 0", "2:13", "from 1 to 100000"),
    ("version: 1\nbatch_size: 99999999999999999999", "2:13", "from 1 to 100000"),
    ("version: 1\ndatabase:", "2:1", "a path or a URL"),
    ("version: 1\ntables:\n  t: {fields: [a]}\n  t: {fields: [b]}", "4:3", "`t` is repeated"),
  ])
  func aFaultAtTheTopLevelIsPlacedAndExplained(text: String, place: String, words: String) {
    expectRefusal(of: text, at: place, saying: words)
  }

  @Test(arguments: ["finance", "journal", "vault"])
  func anExampleLoadsAndFindsItsDatabaseBesideIt(name: String) throws {
    let folder = repository.appending(path: "policies/\(name)").path
    let policy = try Policy(contentsOfFile: folder + "/migrator.yaml")
    #expect(try policy.database?.resolve(environment: [:]) == "\(folder)/\(name).sqlite")
  }

  @Test func theReferenceExampleLoads() throws {
    let page = try String(contentsOf: repository.appending(path: "docs/policy.md"), encoding: .utf8)
    let example = try #require(page.firstMatch(of: /(?s)```yaml\n(.*?)```/)).1
    #expect(try Policy(text: String(example)).tables.map(\.fields.count) == [2, 5])
  }
}
