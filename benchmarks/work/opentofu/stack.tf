resource "aws_key_pair" "demo" {
  key_name   = "demo-key"
  public_key = var.public_key
}

resource "aws_vpc" "demo" {
  cidr_block           = "10.20.0.0/16"
  enable_dns_hostnames = true
  tags                 = { Name = "demo-vpc", team = "platform" }
}

resource "aws_internet_gateway" "demo" {
  vpc_id = aws_vpc.demo.id
  tags   = { Name = "demo-gateway" }
}

resource "aws_subnet" "demo" {
  vpc_id            = aws_vpc.demo.id
  cidr_block        = "10.20.1.0/24"
  availability_zone = "us-east-1a"
  tags              = { Name = "demo-subnet" }
}

resource "aws_security_group" "web" {
  name        = "demo-web"
  description = "Web servers"
  vpc_id      = aws_vpc.demo.id

  ingress {
    protocol    = "tcp"
    from_port   = 443
    to_port     = 443
    cidr_blocks = ["0.0.0.0/0"]
  }
  ingress {
    protocol  = "tcp"
    from_port = 8000
    to_port   = 8010
    self      = true
  }
  egress {
    protocol    = "-1"
    from_port   = 0
    to_port     = 0
    cidr_blocks = ["0.0.0.0/0"]
  }
}

resource "aws_iam_role" "demo" {
  name = "demo-role"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Principal = { Service = "ec2.amazonaws.com" }
      Action    = "sts:AssumeRole"
    }]
  })
}

resource "aws_iam_instance_profile" "demo" {
  name = "demo-role"
  role = aws_iam_role.demo.name
}

resource "aws_instance" "server" {
  ami                    = var.image
  instance_type          = "t3.micro"
  key_name               = aws_key_pair.demo.key_name
  subnet_id              = aws_subnet.demo.id
  vpc_security_group_ids = [aws_security_group.web.id]
  iam_instance_profile   = aws_iam_instance_profile.demo.name
  tags                   = { Name = "demo-server", role = "web" }
}
