worker:
  aws_instance.running:
    - image: {{ pillar['image'] }}
    - instance_type: t3.micro
    - exact_count: {{ pillar['count'] }}
