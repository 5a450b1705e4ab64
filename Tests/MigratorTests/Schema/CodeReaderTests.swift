import MigrationEngine
import StoreAPI
import Testing

struct CodeReaderTests {
  private static let words = """
    ( ( ) ) , . ; : := = * :: -> new old new.v old.v t s f f( v w 'v' '' $1 $a$ E' " select from where join on as into \
    insert update set values case when then else end begin declare raise execute using for in is null not coalesce( \
    cast( text row( to_jsonb( alias merge default table or extract( 'update_t' distinct
    """.split(separator: " ")

  /// A body that Postgres keeps as text need not be SQL at all.
  @Test func noTextMakesItTrap() {
    var generator = SeededGenerator(state: 1)
    func soup() -> [SQLText.Token] {
      let words = (0..<generator.number(in: 0..<12)).map { _ in Self.words[generator.number(in: Self.words.indices)] }
      return SQLText.tokens(of: words.joined(separator: " "))
    }
    let table = TableName(name: "t")
    for _ in 0..<1000 {
      let definitions = [
        CodeDefinition(.view, named: TableName(name: "s"), body: soup()),
        CodeDefinition(.function, named: TableName(name: "f"), body: soup(), parameters: ["w"]),
      ]
      let reader = CodeReader(of: table, columns: ["v"], through: definitions, foldsCase: false)
      let uses = [
        reader.uses(byTrigger: soup(), on: table), reader.uses(byCondition: soup(), on: table),
        reader.uses(byDefinition: soup()),
      ]
      #expect(uses.flatMap(\.all).allSatisfy { $0.column == "v" })
    }
  }
}
