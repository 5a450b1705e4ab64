import Foundation
import Testing

// Nested, so that it is left out of the quick tests with the build that it shares.
extension DependentPackageTests {
  /// Each app in policies/apps does its whole migration through the public API.
  @Suite struct ExampleAppTests {
    @Test func financeBacksUpMigratesExportsRecoversAndRestores() async throws {
      var app = try await ExampleApp("finance")
      try app.createStore()
      app.environment["FINANCE_PASSPHRASE"] = "the first passphrase"
      let rows = ["1.25 hush note 1 true", "99.5 hush note 2 false", "3.25 - true"]
      let first = try app.launch()
      let code = try #require(first.first?.split(separator: " ").last.map(String.init))
      #expect(Array(first.dropFirst()) == ["encrypted: 748"] + rows)
      #expect(try app.launch() == ["encrypted: 0"] + rows)
      try app.launch("finalize")
      #expect(try app.filesWithPlaintext() == [])

      try app.launch("export")
      #expect(try app.folder.text("finance.jsonl").contains(#""ZAMOUNT":99.5,"ZNOTES":"hush note 2""#))
      #expect(try app.folder.text("finance.csv").contains(#"4.25,"'=hush()""#))

      app.environment["FINANCE_PASSPHRASE"] = "the second passphrase"
      #expect(try app.launch(exits: 1) == ["try again: wrong passphrase"])
      #expect(try app.launch("recover", code).joined().hasPrefix("moved 749 values"))
      #expect(try app.launch() == ["encrypted: 0"] + rows)

      let (backup, store) = (try app.folder.data("finance.backup"), try app.folder.data("finance.sqlite"))
      try app.folder.write(backup.dropLast(), to: "finance.backup")
      try app.launch("restore", code, exits: 1)
      #expect(try app.folder.data("finance.sqlite") == store)
      try app.folder.write(backup, to: "finance.backup")
      try app.folder.write("ruined", to: "finance.sqlite")
      try app.launch("restore", code)
      #expect(try app.store().text("SELECT count(ZNOTES), count(ZENCRYPTEDNOTES) FROM ZTRANSACTION") == "249|0")
    }

    @Test func journalMigratesInSlicesAndDropsItsColumn() async throws {
      let app = try await ExampleApp("journal")
      try app.createStore()
      let last = ["encrypted: 0", "hush 日記 1", "hush 日記 250"]
      let first = try app.launch(withKeyring: true)
      #expect(
        first.starts(with: ["sealed on reading: true", "more to do"]) && Array(first.suffix(3)) == last, "\(first)")
      #expect(try app.launch(withKeyring: true) == last)
      #expect(try app.filesWithPlaintext() == [])
      #expect(try app.store().query("SELECT * FROM ZENTRY").columns == ["Z_PK", "Z_ENT", "Z_OPT", "ZENCRYPTEDCONTENT"])
    }

    @Test func walletSealsWholeRecordsAFileAndAMessage() async throws {
      let app = try await ExampleApp("wallet")
      try app.createStore()
      let opened = [
        #"2100 hush cafe hush "flat white""#, "50000 hush landlord -", "1 hush friend hush ⚡", "file: hush contacts",
        "message: hush invoice",
      ]
      let first = try app.launch(withKeyring: true)
      #expect(first.first == "encrypted: 8" && Array(first.suffix(5)) == opened, "\(first)")
      #expect(try app.launch(withKeyring: true) == ["encrypted: 0"] + opened)
      #expect(try app.filesWithPlaintext() == [])
      for sealed in try app.store().lines("SELECT ZENCRYPTEDDATA FROM ZPAYMENT") + [
        app.folder.text("contacts.encrypted")
      ] {
        let parts = try JSONDecoder().decode([String: Data].self, from: Data(sealed.utf8))
        #expect(parts.keys.sorted() == ["ciphertext", "nonce", "tag"])
      }
    }

    @Test func diaryEncryptsOneUsersRowsUnderRowSecurity() async throws {
      var app = try await ExampleApp("diary")
      // Roles belong to a whole server.
      let server = try PostgresServer()
      let database = try server.connect()
      try database.execute(app.fixture("fixture.sql"))
      try app.folder.write(app.fixture("migrator.yaml"), to: "migrator.yaml")
      try app.folder.write(Fixture.key, to: "operator.key")
      app.environment["DIARY_URL"] = server.url()
      try app.launch("prepare")
      try app.folder.remove("operator.key")

      app.environment["DIARY_URL"] = server.url(user: "diary_ann")
      app.environment["DIARY_USER"] = "diary_ann"
      app.environment["DIARY_PASSPHRASE"] = "the first passphrase"
      let sealed = "FROM workouts WHERE notes NOT LIKE '%hush%'"
      #expect(try app.launch() == ["more to do"])
      #expect(try database.text("SELECT count(*), min(day) \(sealed)") == "10|2024-01-21")
      #expect(try app.launch("read", "1", "hush run 1") == ["hush run 1", "sealed on reading: true"])
      let stored = try database.text("SELECT notes \(sealed) AND id = 1")
      #expect(try app.launch("read", "1", stored) == ["hush run 1"])
      #expect(try app.launch() == ["more to do"])
      #expect(try app.launch().joined().hasSuffix("30 values of owner diary_ann authenticated"))
      #expect(try database.text("SELECT user_id, count(*) \(sealed) GROUP BY user_id") == "diary_ann|30")

      let code = try app.launch("code").joined()
      app.environment["DIARY_PASSPHRASE"] = "the second passphrase"
      #expect(try app.launch(exits: 1).joined().hasPrefix("try again"))
      try app.launch("recover", code)
      #expect(try app.launch("read", "1", stored) == ["hush run 1"])
      withExtendedLifetime(server) {}
    }

    @Test func vaultMovesItsSecretsToTheKeychainAndBack() async throws {
      let app = try await ExampleApp("vault")
      let (file, original) = (".config/vault.plist", try app.fixture("fixture.plist"))
      try FileManager.default.createDirectory(atPath: app.folder[".config"], withIntermediateDirectories: false)
      try app.folder.write(original, to: file)
      #expect(try app.launch(exits: 1).joined().contains("the keychain cannot be used"))
      #expect(try app.folder.text(file) == original)

      let held = ["a1-password hush-pässword", "b2-notes hush combination"]
      #expect(try app.launch(withKeyring: true) == ["moved 2 secrets to the keychain"] + held)
      #expect(try app.launch(withKeyring: true) == ["no secret is left to move"] + held)
      #expect(try app.filesWithPlaintext() == [])
      for kept in ["public remark", "dark", "items_moved"] { #expect(try app.folder.text(file).contains(kept)) }

      #expect(try app.launch("rollback", withKeyring: true).suffix(2) == ["a1-password -", "b2-notes -"])
      #expect(try app.folder.text(file).contains(#""password":"hush-pässword""#))
      try app.launch(withKeyring: true)
      #expect(try app.launch("finalize", withKeyring: true).joined().contains("no snapshot is left"))
    }
  }
}
