import Testing

/// Where a field's values also go: to subscribers, and into full-text indexes that the application fills.
struct HiddenCopyTests {
  @Test func aPublicationIsGivenTheTwinAndItsIndex() throws {
    let app = try Workspace(
      .postgres,
      SchemaCase.base + "CREATE TABLE other (id int); CREATE PUBLICATION p FOR TABLE other, t (id, v) WHERE (id > 0)",
      policy: "t: {fields: {v: {into: sealed, lookup: {}}}}")
    let plan = try app.migrator("plan", exits: 3)
    #expect(plan.blockers == ["twin_not_published"])
    try app.execute(plan.json["blockers"][0]["remedy"].text)
    try app.migrator("run")
    let published = try app.lines(
      "SELECT concat_ws(' ', tablename, attnames, rowfilter) FROM pg_publication_tables ORDER BY 1")
    #expect(published == ["other {id}", "t {id,v,sealed,v_bidx} (id > 0)"])
  }

  @Test func aPublicationWithoutTheFieldNeedsNoTwin() throws {
    let app = try Workspace(
      .postgres, SchemaCase.base + "CREATE PUBLICATION p FOR TABLE t (id, w)",
      policy: "t: {fields: {v: {into: sealed}}}")
    try app.migrator("plan")
  }

  @Test(arguments: Engine.allCases, [("v", ["full_text_index"]), ("'unrelated words'", [])])
  func anIndexThatHoldsAFieldsWordsIsABlocker(_ engine: Engine, filling: (source: String, blockers: [String])) throws {
    let index = engine.either(
      sqlite:
        "CREATE VIRTUAL TABLE f USING fts5(v, content=''); INSERT INTO f (rowid, v) SELECT id, \(filling.source) FROM t",
      postgres: "ALTER TABLE t ADD words tsvector; UPDATE t SET words = to_tsvector('english', \(filling.source))")
    let app = try Workspace(engine, SchemaCase.base + index, policy: "t: {fields: [v]}")
    #expect(try app.migrator("plan", exits: nil).blockers == filling.blockers)
  }
}
