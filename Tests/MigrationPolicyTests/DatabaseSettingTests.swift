import MigrationPolicy
import PolicyYAML
import Testing

struct DatabaseSettingTests {
  private func resolve(_ line: String, file: String = "conf/p.yaml") throws -> String? {
    let environment = ["URL": "postgres://db.example/app", "NAME": "${URL}", "HOME": "/home/u", "BLANK": ""]
    let policy = try Policy(text: line + "\n" + Policy.text(table: "fields: [a]"), file: file)
    return try policy.database?.resolve(environment: environment)
  }

  @Test(arguments: [
    ("app.sqlite", "conf/app.sqlite"),
    ("/data/app.sqlite", "/data/app.sqlite"),
    ("~/app.sqlite", "/home/u/app.sqlite"),
    ("${HOME}/${NAME}.db", "/home/u/${URL}.db"),
    ("${URL}", "postgres://db.example/app"),
    ("postgresql://u:pa$s@db.example/app?sslmode=require", "postgresql://u:pa$s@db.example/app?sslmode=require"),
  ])
  func aSettingResolvesToAPathOrAURL(written: String, resolved: String) throws {
    #expect(try resolve("database: " + written) == resolved)
  }

  @Test func aPolicyInTheWorkingDirectoryLeavesARelativePathAlone() throws {
    #expect(try resolve("database: app.sqlite", file: "migrator.yaml") == "app.sqlite")
  }

  @Test func aMissingVariableMattersOnlyWhenTheSettingIsUsed() throws {
    let policy = try Policy(text: "database: ${UNSET}\n" + Policy.text(table: "fields: [a]"))
    let report = refusal { try policy.database?.resolve(environment: [:]) as Any }
    #expect(report.hasPrefix("p.yaml:1:11: `database` needs the variable UNSET, which is not set"))
  }

  @Test(arguments: [
    ("database: postgres://u:hunter2@${UNSET}/app", "not set"),
    ("database: postgres://u:hunter2@${BLANK}/app", "empty"),
    ("database: postgres://u:${hunter2@db.example/app", "does not start a variable"),
    ("database: mysql://u:hunter2@db.example/app", "starts with postgres://"),

    ("database: [postgres://u:hunter2@db.example/app]", "but is a list"),
    ("database:postgres://u:hunter2@db.example/app", "no space after this colon"),
    ("database:postgres://u:hunter2@db.example/app:", "space after the colon"),
  ])
  func anErrorNeverShowsThePassword(line: String, words: String) {
    let report = refusal { try resolve(line) as Any }
    #expect(report.contains(words) && !report.contains("hunter2"), "\(report)")
  }
}
