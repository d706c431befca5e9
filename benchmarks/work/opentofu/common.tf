terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}

# The endpoint, the region and the credentials come from the environment.
provider "aws" {
  s3_use_path_style = true

  # Some rows import what salt-ext has built.
  ignore_tags { key_prefixes = ["salt-ext:"] }
}

variable "image" { type = string }
variable "public_key" { type = string }
