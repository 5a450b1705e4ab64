import Foundation
import Testing

struct BackupTests {
  private let app: Workspace

  init() throws { app = try Workspace(.sqlite, Fixture.customers(4000)) }

  @Test func aRestoreBringsBackWhatWasOnlyInTheLog() throws {
    var session: (any Connection)? = try app.connect()
    try session?.execute("PRAGMA journal_mode = WAL; UPDATE customers SET name = 'hush in the log' WHERE id = 1")
    let before = try app.dump()
    try app.migrator("backup --out copy")
    #expect(
      try app.folder.data("copy").range(of: Data("hush".utf8)) == nil && app.folder.permissions(of: "copy") == 0o600)
    try session?.execute("DELETE FROM customers; CREATE TABLE later (a)")
    try app.migrator("restore copy --yes", exits: 1, saying: "is in use")
    session = nil
    try app.migrator("restore copy --yes")
    try app.expectDump(before)

  }

  @Test func aBadBackupLeavesTheStoreAsItWas() throws {
    try app.migrator("backup --out copy")
    try app.execute("DELETE FROM customers WHERE id > 5")
    let (good, store) = try (app.folder.data("copy"), app.folder.data("app.sqlite"))
    var altered = good
    altered[good.count / 2] ^= 1
    for bad in [good.dropLast(), good.prefix(good.count / 2), good.prefix(10), altered, good + [0]] {
      try app.folder.write(bad, to: "bad")
      #expect(try app.migrator("restore bad --yes", exits: nil).status != 0)
    }
    #expect(
      try app.migrator("restore copy --yes", exits: nil, environment: ["MIGRATOR_KEY": Fixture.otherKey]).status != 0)
    #expect(try app.folder.data("app.sqlite") == store)
    #expect(try app.folder.files() == ["app.sqlite", "bad", "copy", "migrator.yaml"])
  }
}
