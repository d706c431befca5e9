# A queue feeds a function, whose settings are in a bucket. The code is in the folder beside this file.
{% set bucket = pillar.get('bucket', 'example-worker-settings') %}

{{ bucket }}:
  aws_s3_bucket.present: []

settings.json:
  aws_s3_object.present:
    - bucket: {{ bucket }}
    - contents: '{"greeting": "Hello"}'

worker-jobs:
  aws_sqs_queue.present:
    - visibility_timeout: 60

worker-role:
  aws_iam_role.present:
    - trust_policy:
        Version: '2012-10-17'
        Statement:
          - {Effect: Allow, Action: 'sts:AssumeRole', Principal: {Service: lambda.amazonaws.com}}
    - policies:
        work:
          Version: '2012-10-17'
          Statement:
            - Effect: Allow
              Action: ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes']
              Resource: {{ salt['aws_sqs_queue.ref']('worker-jobs', 'arn') }}
            - Effect: Allow
              Action: s3:GetObject
              Resource: arn:aws:s3:::{{ bucket }}/settings.json
            - Effect: Allow
              Action: ['logs:CreateLogGroup', 'logs:CreateLogStream', 'logs:PutLogEvents']
              Resource: arn:aws:logs:*:*:log-group:/aws/lambda/worker:*

worker:
  aws_lambda_function.present:
    - source: salt://serverless/code
    - runtime: python3.13
    - handler: app.handler
    - role: worker-role
    - function_timeout: 10
    - environment:
        BUCKET: {{ bucket }}
    - event_sources:
      - {queue: worker-jobs, batch_size: 5}
