import Foundation
import Testing

/// Runs what an application would build: another package, which sees only what is public.
@Suite struct DependentPackageTests {
  @Test func theDocumentedProgramMigratesItsStore() async throws {
    let program = try await ExamplePackage.program("App")
    let app = try Workspace(.sqlite)
    func launch(key: String) throws -> Output {
      try app.folder.write(key, to: "app.key")
      return try Subprocess([program], in: app.folder.path).wait()
    }
    let first = try launch(key: Fixture.key)
    #expect(first.status == 0 && first.standardOutput.contains("encrypted 40 values"), "\(first)")
    #expect(try app.opened("SELECT email FROM customers WHERE id = 3") == "hush3@example.com")
    try app.migrator("verify")
    let second = try launch(key: Fixture.key)
    #expect(second.status == 0 && second.standardOutput.hasPrefix("already migrated"), "\(second)")
    let stranger = try launch(key: Fixture.otherKey)
    #expect(stranger.status == 1 && stranger.standardOutput.contains("(usage): wrong key"), "\(stranger)")
  }

  @Test func noOtherNameIsExported() async throws {
    let leaks = try await ExamplePackage.built.value.leaks
    let printed = leaks.standardOutput + leaks.standardError
    #expect(ExamplePackage.hiddenNames.filter { !printed.contains("cannot find type '\($0)'") } == [], "\(leaks)")
  }

  @Test(arguments: ["finance", "journal", "wallet", "vault"])
  func anAppWithNoServerLinksNeitherLibpqNorLibyaml(name: String) async throws {
    let libraries = try Subprocess.check(["ldd", await ExamplePackage.program(name)])
    #expect(libraries.contains("libsqlite3") && !libraries.contains(/libpq|libyaml/), "\(libraries)")
  }
}
