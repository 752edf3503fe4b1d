# In this folder: npx tsx main.ts && terraform init && terraform apply

variable "address" {
  type = string
}

variable "root" {
  type    = string
  default = "/var/tmp/sites"
}

variable "sites" {
  type    = map(string)
  default = { blog = "Hello", shop = "Welcome" }
}

module "site" {
  source   = "./cdktf.out/stacks/module"
  for_each = var.sites

  address  = var.address
  folder   = "${var.root}/${each.key}"
  greeting = each.value
}

output "digests" {
  value = { for name, site in module.site : name => site.digest }
}
