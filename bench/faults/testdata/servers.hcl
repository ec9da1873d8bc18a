database "shop" {
  url = "postgres://nobody@127.0.0.1:1/overridden"
  pool {
    max_size = 4
    max_wait = "500ms"
  }
}

server "portal" {
  database   = database.shop
  audit_args = ["ref"]
  limits { timeout = "2s" }

  context "CUSTOMER" {}

  table "entries" {
    operations = ["read", "create"]
    pin        = { customer = context.CUSTOMER }
  }
  table "wallets" {
    operations = ["read", "update"]
    pin        = { customer = context.CUSTOMER }
  }
  routine "post" { scope = "database" }
  routine "meddle" { scope = "database" }
  routine "whoami" {
    scope  = "database"
    writes = false
  }
  routine "echo" {
    scope  = "shared"
    writes = false
  }
}

# With no context, an insert is sent with no BEGIN and no COMMIT.
server "office" {
  database     = database.shop
  instructions = "Edition 1"
  audit_args   = ["ref"]
  limits { timeout = "2s" }

  table "entries" { operations = ["create"] }
}
