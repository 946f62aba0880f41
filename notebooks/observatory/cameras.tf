resource "terraform_data" "camera" {
  for_each = toset([for mount in module.dome.mounts : mount.id])
  input    = each.value
}
