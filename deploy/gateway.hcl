gateway {
  public_url   = "https://mcp.example.com"
  admin_listen = ":9090"

  tls {
    cert_file = "/etc/mcpdb/tls/tls.crt"
    key_file  = "/etc/mcpdb/tls/tls.key"
  }

  # The trusted key is beside this file, not in the image, so an image cannot vouch for itself.
  release "main" {
    path  = "/project/dist"
    trust = ["release.pub"]
  }

  # The heap can grow to five times this, which must fit in the pod's memory limit.
  limits {
    max_in_flight_bytes = 128 * 1024 * 1024
  }

  # A pod's files go with it, so the trail that counts is the one that the cluster collects.
  audit {
    stdout    = true
    retention = "1d"
  }
}

account "support" {
  grant "shop" {
    tools     = ["*"]
    read_only = true
  }
}
